import type { Tile } from "../../../api/live";
import type { Theme } from "../../../state/palette";
import { type Colouring, colourCells, nonFinite, spanning, suitedMap } from "../../../ui/colouring";
import type { MapChoice } from "../../../ui/colourMaps";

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
  return spanning(choice === "auto" ? suitedMap(isSigned, theme) : choice, min, max);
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

/** Fills one pixel for each of the tile's cells. */
export function colourTile(tile: Tile, colouring: Colouring, pixels: Uint32Array): void {
  if (tile.planes > 1) colourPlanes(tile, colouring, pixels);
  else colourCells(tile.values, colouring, pixels);
}
