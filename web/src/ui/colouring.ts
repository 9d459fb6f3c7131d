import type { Theme } from "../state/palette";
import { COLOUR_MAPS, LEVELS, lookupTable, type MapName, NON_FINITE, pack } from "./colourMaps";

/** `low` and `high` are the values at the map's ends. */
export interface Colouring {
  map: MapName;
  low: number;
  high: number;
}

const NAN = pack(NON_FINITE.nan.colour);
const ABOVE = pack(NON_FINITE.positive_infinity.colour);
const BELOW = pack(NON_FINITE.negative_infinity.colour);

export function suitedMap(isSigned: boolean, theme: Theme): MapName {
  if (!isSigned) return "viridis";
  return theme === "dark" ? "blueOrange" : "blueRed";
}

/** A diverging map keeps zero in its middle. */
export function spanning(map: MapName, min: number, max: number): Colouring {
  if (!COLOUR_MAPS[map].diverges) return { map, low: min, high: max };
  const reach = Math.max(Math.abs(min), Math.abs(max));
  return { map, low: 0 - reach, high: reach };
}

/** Where a value lies from `low` to `high`. Halves, since the span of doubles can overflow. */
export function shareOf(value: number, { low, high, map }: Colouring): number {
  if (high > low) return (value / 2 - low / 2) / (high / 2 - low / 2);
  return COLOUR_MAPS[map].diverges || low !== 0 ? 0.5 : 0;
}

export function nonFinite(value: number): number {
  return value > 0 ? ABOVE : value < 0 ? BELOW : NAN;
}

/** Fills one pixel for each value. This loop sets the Live view's frame rate. */
export function colourCells(
  values: Float32Array | Float64Array,
  colouring: Colouring,
  pixels: Uint32Array,
): void {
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
