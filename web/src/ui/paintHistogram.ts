import type { Statistics } from "../api/live";
import type { Theme } from "../state/palette";
import { blankContext } from "./canvas";
import { clamp } from "./clamp";
import { type Colouring, shareOf } from "./colouring";
import { LEVELS, lookupTable, type MapName } from "./colourMaps";
import type { Size } from "./useSize";

const BAR_PX = 8;
const INK: Record<Theme, string> = { light: "#8b94a1", dark: "#77818e" };

const strips = new Map<MapName, HTMLCanvasElement>();

function stripOf(map: MapName): HTMLCanvasElement {
  let strip = strips.get(map);
  if (!strip) {
    strip = Object.assign(document.createElement("canvas"), { width: LEVELS, height: 1 });
    const image = new ImageData(LEVELS, 1);
    new Uint32Array(image.data.buffer).set(lookupTable(map));
    strip.getContext("2d")?.putImageData(image, 0, 0);
    strips.set(map, strip);
  }
  return strip;
}

/** The histogram stands on the colour bar, and shares its axis. */
export function paintHistogram(
  canvas: HTMLCanvasElement,
  size: Size,
  stats: Pick<Statistics, "min" | "max" | "histogram">,
  colouring: Colouring,
  theme: Theme,
): void {
  const context = blankContext(canvas, size);
  if (!context) return;
  const { width, height } = canvas;
  const bar = Math.round(BAR_PX * size.pixelRatio);
  context.drawImage(stripOf(colouring.map), 0, height - bar, width, bar);
  if (stats.min === null || stats.max === null) return;

  const floor = height - bar - 1;
  const start = shareOf(stats.min, colouring) * width;
  const binWidth = (shareOf(stats.max, colouring) * width - start) / stats.histogram.length;
  const tallest = Math.max(...stats.histogram);
  context.fillStyle = INK[theme];
  for (const [bin, count] of stats.histogram.entries()) {
    if (count === 0) continue;
    const left = clamp(Math.round(start + bin * binWidth), 0, width - 1);
    const right = Math.max(Math.round(start + (bin + 1) * binWidth), left + 1);
    // By the root, so that a peak of zeros leaves the rest visible.
    const rise = Math.ceil(floor * Math.sqrt(count / tallest));
    context.fillRect(left, floor - rise, right - left, rise);
  }
}
