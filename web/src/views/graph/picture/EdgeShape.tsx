import { memo } from "react";
import { CONTROL_SLOT } from "../../../api/graph";
import { describeEdges } from "../layout/captions";
import { LONGEST_LABEL, type SceneEdge } from "../layout/scene";
import { abridge, DETAIL_PX } from "../layout/text";
import { arrowHead, curveThrough } from "./curve";
import { FADED_OPACITY, type Look } from "./look";
import { CrossingMark } from "./marks";

interface Props {
  edge: SceneEdge;
  look: Look;
}

export const EdgeShape = memo(function EdgeShape({ edge: { edges, points }, look }: Props) {
  const { inks, emphasis, exhibit } = look;
  const isControl = edges.every((edge) => exhibit.graph.edges.slot[edge] === CONTROL_SLOT);
  const crosses = edges.some((edge) => exhibit.facts?.crossingEdges.has(edge));
  const isTouching = emphasis.touches(edges);
  const colour = isTouching ? inks.accent : crosses ? inks.crossing : inks.line;
  return (
    <g opacity={emphasis.fadesEdges(edges) ? FADED_OPACITY : undefined}>
      <path
        d={curveThrough(points)}
        fill="none"
        stroke={colour}
        strokeWidth={isTouching ? 1.8 : 1.2}
        strokeDasharray={isControl ? "2 3" : undefined}
      />
      <path d={arrowHead(points)} fill={colour} />
      {crosses && <CrossingMark {...points[0]} inks={inks} />}
    </g>
  );
});

export const EdgeLabel = memo(function EdgeLabel({ edge: { edges, labelAt }, look }: Props) {
  const { inks, emphasis, exhibit } = look;
  const label = describeEdges(exhibit.graph, edges, exhibit.facts);
  if (label === "" || emphasis.fadesEdges(edges)) return null;
  return (
    <text
      x={labelAt.x}
      y={labelAt.y + 3}
      fontSize={DETAIL_PX}
      textAnchor="middle"
      fill={emphasis.touches(edges) ? inks.accent : inks.muted}
      stroke={inks.surface}
      strokeWidth={3.5}
      strokeLinejoin="round"
      paintOrder="stroke"
    >
      {abridge(label, LONGEST_LABEL)}
    </text>
  );
});
