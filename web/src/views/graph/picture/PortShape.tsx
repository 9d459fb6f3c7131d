import { memo } from "react";
import { mix } from "../colour/inks";
import type { ScenePort } from "../layout/scene";
import { LONGEST_LABEL } from "../layout/sizes";
import { abridge, DETAIL_PX } from "../layout/text";
import { FADED_OPACITY, type Look } from "./look";

interface Props {
  port: ScenePort;
  look: Look;
  hasText: boolean;
}

export const PortShape = memo(function PortShape({ port, look: { inks, emphasis }, hasText }: Props) {
  const { x, y, width, height } = port;
  const colour = port.kind === "missing" ? inks.error : inks.muted;
  return (
    <g data-port={port.id} opacity={emphasis.fadesEdges(port.edges) ? FADED_OPACITY : undefined}>
      <rect
        x={x}
        y={y}
        width={width}
        height={height}
        rx={height / 2}
        fill={mix(inks.surface, colour, 0.14)}
      />
      {hasText && (
        <text x={x + width / 2} y={y + 11.5} fontSize={DETAIL_PX} textAnchor="middle" fill={colour}>
          {abridge(port.label, LONGEST_LABEL)}
        </text>
      )}
    </g>
  );
});
