import type { Interval, Line } from "../../../api/scalars";
import { emptyRange, rowsOutside, widen } from "./scans";

/** A line's bulk is at least what is left without this share of its highest rows, and of its lowest. */
const RARE_SHARE = 0.05;
/** A level is no isolated excursion if this many rows reach it, out of so many in succession. */
const HELD = { rows: 4, within: 12 };
/** An outlier lies further from the bulk than this many times the bulk's height. */
const FENCE = 2;
/** Fewer values than this say nothing about what is usual. */
const FEWEST_FOR_OUTLIERS = 8;
const NO_FENCE: Interval = { from: -Infinity, to: Infinity };

/**
 * The values that the y axis should cover, or null if there are none. Outliers are judged line by line, so
 * that a short eval curve is not outvoted by a long train curve at another level.
 */
export function valueRange(
  lines: readonly Line[],
  window: Interval,
  log: boolean,
  ignoreOutliers: boolean,
): Interval | null {
  const range = emptyRange();
  for (const line of lines) {
    const { values, smoothed, newest } = valuesInView(line, window);
    const fence = (ignoreOutliers && fenceOf(values, newest, log)) || NO_FENCE;
    const allowed = {
      from: Math.max(fence.from, log ? Number.MIN_VALUE : -Number.MAX_VALUE),
      to: Math.min(fence.to, Number.MAX_VALUE),
    };
    widen(range, values, allowed);
    if (smoothed !== values) widen(range, smoothed, allowed);

    const edges = line.band ? [line.band.lower, line.band.upper] : [];
    const usual = edges.map((edge) => (edge.x === line.x ? withoutOutliers(edge, line, fence) : edge));
    const ofBand = valueRange(usual, window, log, ignoreOutliers);
    if (ofBand) widen(range, Float64Array.of(ofBand.from, ofBand.to), NO_FENCE);
  }
  return range.from <= range.to ? range : null;
}

/** A group's band is smoothed, so the tail of a spike would pass for a level that it holds. Its centre tells. */
function withoutOutliers(edge: Line, centre: Line, { from, to }: Interval): Line {
  const isOutlier = (row: number) => centre.smoothed[row] < from || centre.smoothed[row] > to;
  const values = edge.values.map((value, row) => (isOutlier(row) ? Number.NaN : value));
  return { ...edge, values, smoothed: values };
}

/** Those of the rows in the window; or, for a window between two points, of the segment that crosses it. */
function valuesInView(line: Line, { from, to }: Interval) {
  const { x } = line;
  if (rowsOutside(x, from, to).length === 0)
    return { values: line.values, smoothed: line.smoothed, newest: line.values.at(-1) ?? Number.NaN };

  const values = new Float64Array(x.length);
  const smoothed = new Float64Array(x.length);
  let count = 0;
  let newest = Number.NaN;
  for (let row = 0; row < x.length; row++) {
    const isInside = x[row] >= from && x[row] <= to;
    const startsCrossing = x[row] < from && row + 1 < x.length && x[row + 1] > to;
    const endsCrossing = x[row] > to && row > 0 && x[row - 1] < from;
    if (!isInside && !startsCrossing && !endsCrossing) continue;
    values[count] = line.values[row];
    smoothed[count++] = line.smoothed[row];
    if (row === x.length - 1) newest = line.values[row];
  }
  return { values: values.subarray(0, count), smoothed: smoothed.subarray(0, count), newest };
}

/** The bulk takes in every level that the line holds, and its newest value, which may be the start of one. */
function fenceOf(values: Float64Array, newest: number, log: boolean): Interval | null {
  const hasPlace = (value: number) => value > (log ? 0 : -Infinity) && value < Infinity;
  // Sorting leaves what has no place on the scale at the two ends.
  const sorted = values.toSorted();
  const first = sorted.findIndex(hasPlace);
  const last = sorted.findLastIndex(hasPlace);
  const count = first < 0 ? 0 : last - first + 1;
  if (count < FEWEST_FOR_OUTLIERS) return null;

  const rare = Math.ceil(count * RARE_SHARE);
  let low = furthestHeld(values, { from: sorted[first], to: sorted[first + rare] }, -1);
  let high = furthestHeld(values, { from: sorted[last - rare], to: sorted[last] }, 1);
  if (hasPlace(newest)) [low, high] = [Math.min(low, newest), Math.max(high, newest)];

  // Beside a flat bulk, any other value would be an outlier.
  if (low === high) return null;
  if (log) return { from: low * (low / high) ** FENCE, to: high * (high / low) ** FENCE };
  return { from: low - FENCE * (high - low), to: high + FENCE * (high - low) };
}

/** The highest (1) or lowest (-1) level in `rare` that the values hold; or else its inner end. */
function furthestHeld(values: Float64Array, rare: Interval, direction: 1 | -1): number {
  const inner = direction > 0 ? rare.from : rare.to;
  const beyond = direction > 0 ? rowsOutside(values, -Infinity, inner) : rowsOutside(values, inner, Infinity);
  const rows = beyond.filter((row) => values[row] >= rare.from && values[row] <= rare.to);
  let furthest = inner * direction;
  for (let end = HELD.rows; end <= rows.length; end++) {
    if (rows[end - 1] - rows[end - HELD.rows] >= HELD.within) continue;
    const level = Math.min(...rows.slice(end - HELD.rows, end).map((row) => values[row] * direction));
    furthest = Math.max(furthest, level);
  }
  return furthest * direction;
}
