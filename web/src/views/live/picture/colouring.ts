import type { Tile } from "../../../api/live";
import type { Theme } from "../../../state/palette";
import {
  COLOUR_MAPS,
  LEVELS,
  lookupTable,
  type MapChoice,
  type MapName,
  NON_FINITE,
  pack,
} from "./colourMaps";

/** `low` and `high` are the values at the map's ends. */
export interface Colouring {
  map: MapName;
  low: number;
  high: number;
}

const NAN = pack(NON_FINITE.nan.colour);
const ABOVE = pack(NON_FINITE.positive_infinity.colour);
const BELOW = pack(NON_FINITE.negative_infinity.colour);

/**
 * `peers` share the scale, as far as they are of the tile's source and mode: beside weights, gradients would
 * all be one colour.
 */
export function chooseColouring(
  tile: Tile,
  peers: Iterable<Tile>,
  choice: MapChoice,
  theme: Theme,
): Colouring {
  const isImage = tile.planes > 1 || (tile.layout.kind === "image" && tile.mode === "value");
  let min = tile.stats.min ?? Infinity;
  let max = tile.stats.max ?? -Infinity;
  for (const { source, mode, stats } of isImage ? [] : peers) {
    if (source !== tile.source || mode !== tile.mode) continue;
    min = Math.min(min, stats.min ?? min);
    max = Math.max(max, stats.max ?? max);
  }
  if (min > max) [min, max] = [0, 0];

  if (tile.planes > 1 || (isImage && choice === "auto")) {
    if (min < 0 || max > 255) return { map: "grey", low: min, high: max };
    return { map: "grey", low: 0, high: max > 1 || tile.dtype === "uint8" ? 255 : 1 };
  }
  const isSigned = min < 0 || tile.mode === "change";
  const suited = isSigned ? (theme === "dark" ? "blueOrange" : "blueRed") : "viridis";
  const map = choice === "auto" ? suited : choice;
  if (!COLOUR_MAPS[map].diverges) return { map, low: min, high: max };
  const reach = Math.max(Math.abs(min), Math.abs(max));
  return { map, low: 0 - reach, high: reach };
}

/** Where a value lies from `low` to `high`. Halves, since the span of doubles can overflow. */
export function shareOf(value: number, { low, high, map }: Colouring): number {
  if (high > low) return (value / 2 - low / 2) / (high / 2 - low / 2);
  return COLOUR_MAPS[map].diverges || low !== 0 ? 0.5 : 0;
}

function nonFinite(value: number): number {
  return value > 0 ? ABOVE : value < 0 ? BELOW : NAN;
}

function colourPlanes({ values, planes }: Tile, colouring: Colouring, pixels: Uint32Array): void {
  const bytes = new Uint8ClampedArray(pixels.buffer, pixels.byteOffset, pixels.byteLength);
  const { low, high } = colouring;
  const gain = high > low ? 255 / (high - low) : 0;
  for (let cell = 0; cell < pixels.length; cell++) {
    bytes[4 * cell + 3] = 255;
    for (let plane = 0; plane < planes; plane++) {
      const value = values[plane * pixels.length + cell];
      if (!Number.isFinite(value)) {
        pixels[cell] = nonFinite(value);
        break;
      }
      bytes[4 * cell + plane] = (value - low) * gain;
    }
  }
}

/** Fills one pixel for each of the tile's cells. This loop sets the page's frame rate. */
export function colourTile(tile: Tile, colouring: Colouring, pixels: Uint32Array): void {
  if (tile.planes > 1) {
    colourPlanes(tile, colouring, pixels);
    return;
  }
  const { values } = tile;
  const { low, high } = colouring;
  const table = lookupTable(colouring.map);
  const top = LEVELS - 1;
  const steepness = top / 2 / (high / 2 - low / 2);
  const gain = Number.isFinite(steepness) ? steepness : 0;
  const offset = 0.5 + (gain === 0 ? top * shareOf(low, colouring) : -low * gain);
  for (let cell = 0; cell < pixels.length; cell++) {
    const value = values[cell];
    const level = value * gain + offset;
    if (level >= 0 && level < LEVELS) pixels[cell] = table[level | 0];
    else pixels[cell] = Number.isFinite(value) ? table[level < 0 ? 0 : top] : nonFinite(value);
  }
}
