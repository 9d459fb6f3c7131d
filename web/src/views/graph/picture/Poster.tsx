// The picture as it is exported: whole, with its legend at the left.

import type { Extent } from "../layout/geometry";
import { LegendShape, legendExtent } from "./LegendShape";
import type { Look } from "./look";
import { Picture } from "./Picture";

const MARGIN = 20;
const NOT_XML = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** A name can hold control characters, which XML has no way to spell. */
export function withoutNonXml(text: string): string {
  return text.replace(NOT_XML, "\ufffd");
}

export function posterExtent(look: Look): Extent {
  const { scene } = look.exhibit;
  const legend = legendExtent(look);
  return {
    width: Math.ceil(legend.width + scene.width + 2 * MARGIN),
    height: Math.ceil(Math.max(legend.height, scene.height + 2 * MARGIN)),
  };
}

export function Poster({ look }: { look: Look }) {
  const { scene } = look.exhibit;
  const { width, height } = posterExtent(look);
  const legendWidth = legendExtent(look).width;
  const region = { x: 0, y: 0, width: scene.width, height: scene.height };
  return (
    <svg width={width} height={height} viewBox={`0 0 ${width} ${height}`} aria-label="Graph">
      <rect width={width} height={height} fill={look.inks.surface} />
      {legendWidth > 0 && <LegendShape look={look} />}
      <g transform={`translate(${legendWidth + MARGIN} ${MARGIN})`}>
        <Picture look={{ ...look, selectedBox: undefined }} region={region} hasText />
      </g>
    </svg>
  );
}
