import type { Interval, Line } from "../../../api/scalars";

/** A line's bulk is what is left without this share of its rows at either end. */
const TAIL_SHARE = 0.05;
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
  let range: Interval | null = null;
  for (const line of lines) {
    const { values, smoothed } = valuesInView(line, window);
    const fence = (ignoreOutliers && fenceOf(values, log)) || NO_FENCE;
    const allowed = {
      from: Math.max(fence.from, log ? Number.MIN_VALUE : -Number.MAX_VALUE),
      to: Math.min(fence.to, Number.MAX_VALUE),
    };
    range = widened(widened(range, values, allowed), smoothed, allowed);
  }
  return range;
}

/** Those of the rows in the window; or, for a window between two points, of the segment that crosses it. */
function valuesInView(line: Line, { from, to }: Interval) {
  const { x } = line;
  const values = new Float64Array(x.length);
  const smoothed = new Float64Array(x.length);
  let count = 0;
  for (let row = 0; row < x.length; row++) {
    const isInside = x[row] >= from && x[row] <= to;
    const startsCrossing = x[row] < from && row + 1 < x.length && x[row + 1] > to;
    const endsCrossing = x[row] > to && row > 0 && x[row - 1] < from;
    if (!isInside && !startsCrossing && !endsCrossing) continue;
    values[count] = line.values[row];
    smoothed[count++] = line.smoothed[row];
  }
  return { values: values.subarray(0, count), smoothed: smoothed.subarray(0, count) };
}

/** Sorts `values` in place. */
function fenceOf(values: Float64Array, log: boolean): Interval | null {
  // Sorting leaves what has no place on the scale at the two ends.
  values.sort();
  const first = values.findIndex((value) => value > (log ? 0 : -Infinity));
  const last = values.findLastIndex((value) => value < Infinity);
  const count = first < 0 ? 0 : last - first + 1;
  if (count < FEWEST_FOR_OUTLIERS) return null;

  const tail = Math.ceil(count * TAIL_SHARE);
  const low = values[first + tail];
  const high = values[last - tail];
  if (log) return { from: low * (low / high) ** FENCE, to: high * (high / low) ** FENCE };
  return { from: low - FENCE * (high - low), to: high + FENCE * (high - low) };
}

function widened(range: Interval | null, values: Float64Array, allowed: Interval): Interval | null {
  let from = range?.from ?? Infinity;
  let to = range?.to ?? -Infinity;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (value < from && value >= allowed.from && value <= allowed.to) from = value;
    if (value > to && value >= allowed.from && value <= allowed.to) to = value;
  }
  return from <= to ? { from, to } : null;
}
