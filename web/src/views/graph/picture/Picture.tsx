import { memo } from "react";
import { overlaps, type Rect } from "../layout/geometry";
import type { SceneEdge } from "../layout/scene";
import { FONT_FAMILY } from "../layout/text";
import { BoxShape } from "./BoxShape";
import { EdgeLabel, EdgeShape } from "./EdgeShape";
import { type Look, pathColourOf } from "./look";
import { PortShape } from "./PortShape";

interface Props {
  look: Look;
  /** Only what reaches into this is drawn. */
  region: Rect;
  hasText: boolean;
}

/** The scene as SVG, for the screen and for export. */
export const Picture = memo(function Picture({ look, region, hasText }: Props) {
  const { scene } = look.exhibit;
  const boxes = scene.boxes.filter((box) => overlaps(box, region) || box === look.selectedBox);
  const edges = scene.edges.filter(({ bounds }) => overlaps(bounds, region));
  // The path lies on top.
  const rank = (edge: SceneEdge) => Number(pathColourOf(edge.edges, look) !== undefined);
  if (look.colouring.path) edges.sort((a, b) => rank(a) - rank(b));
  const ports = scene.ports.filter((port) => overlaps(port, region));
  return (
    <g fontFamily={FONT_FAMILY}>
      {boxes.map((box) => (
        <BoxShape key={box.id} box={box} look={look} hasText={hasText} />
      ))}
      {ports.map((port) => (
        <PortShape key={port.id} port={port} look={look} hasText={hasText} />
      ))}
      <g pointerEvents="none">
        {edges.map((edge) => (
          <EdgeShape key={edge.id} edge={edge} look={look} />
        ))}
        {hasText && edges.map((edge) => <EdgeLabel key={edge.id} edge={edge} look={look} />)}
      </g>
    </g>
  );
});
