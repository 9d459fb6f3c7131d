import { memo } from "react";
import { CONTROL_SLOT } from "../../../api/graph";
import { openFill } from "../colour/paint";
import { describeEdges } from "../layout/captions";
import type { SceneEdge } from "../layout/scene";
import { LONGEST_LABEL } from "../layout/sizes";
import { abridge, DETAIL_PX, textWidth } from "../layout/text";
import { arrowHead, curveThrough } from "./curve";
import { FADED_OPACITY, type Look, PATH_WIDTH, pathColourOf } from "./look";
import { CrossingMark } from "./marks";

interface Props {
  edge: SceneEdge;
  look: Look;
}

export const EdgeShape = memo(function EdgeShape({ edge: { edges, points, hasTail, hasHead }, look }: Props) {
  const { inks, emphasis, exhibit } = look;
  const isControl = edges.every((edge) => exhibit.graph.edges.slot[edge] === CONTROL_SLOT);
  const crosses = edges.some((edge) => exhibit.facts?.crossingEdges.has(edge));
  const isTouching = emphasis.touches(edges);
  const pathColour = pathColourOf(edges, look);
  const { spread } = look.colouring;
  const atRest = spread && edges.some(spread.takes) ? spread.colour : crosses ? inks.crossing : inks.line;
  const colour = pathColour ?? (isTouching ? inks.accent : atRest);
  return (
    <g data-path={pathColour && ""} opacity={emphasis.fadesEdges(edges) ? FADED_OPACITY : undefined}>
      <path
        d={curveThrough(points)}
        fill="none"
        stroke={colour}
        strokeWidth={pathColour ? PATH_WIDTH : isTouching ? 1.8 : 1.2}
        strokeDasharray={isControl ? "2 3" : undefined}
      />
      {hasHead && <path d={arrowHead(points)} fill={colour} stroke={pathColour} strokeWidth={2} />}
      {crosses && hasTail && <CrossingMark {...points[0]} inks={inks} />}
    </g>
  );
});

export const EdgeLabel = memo(function EdgeLabel({ edge: { edges, labelAt, hasLabel, group }, look }: Props) {
  const { inks, emphasis, exhibit } = look;
  const label = hasLabel ? abridge(describeEdges(exhibit.graph, edges, exhibit.facts), LONGEST_LABEL) : "";
  if (label === "" || emphasis.fadesEdges(edges)) return null;
  const ground = group.parent ? openFill(look.colouring.paint(group), inks) : inks.surface;
  const width = textWidth(label, DETAIL_PX) + 4;
  return (
    <g transform={`translate(${labelAt.x} ${labelAt.y})`}>
      <rect x={-width / 2} y={-6.5} width={width} height={12} rx={3} fill={ground} />
      <text
        y={3}
        fontSize={DETAIL_PX}
        textAnchor="middle"
        fill={emphasis.touches(edges) ? inks.accent : inks.muted}
      >
        {label}
      </text>
    </g>
  );
});
