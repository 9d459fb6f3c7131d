import type { Interval, Line } from "../../../api/scalars";

/** A line's bulk is what is left without this share of its rows at either end. */
const TAIL_SHARE = 0.05;
/** An outlier lies further from the bulk than this many times the bulk's height. */
const FENCE = 2;
/** Fewer values than this say nothing about what is usual. */
const FEWEST_FOR_OUTLIERS = 8;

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
  const position = log ? Math.log10 : (value: number) => value;
  let from = Infinity;
  let to = -Infinity;

  for (const line of lines) {
    const rows = rowsInView(line, window);
    const fence = ignoreOutliers ? fenceOf(rows.map((row) => position(line.values[row]))) : null;
    const include = (value: number) => {
      const at = position(value);
      if (!Number.isFinite(at) || (fence && (at < fence.from || at > fence.to))) return;
      from = Math.min(from, value);
      to = Math.max(to, value);
    };
    for (const row of rows) {
      include(line.values[row]);
      include(line.smoothed[row]);
    }
  }
  return from <= to ? { from, to } : null;
}

/** The rows in the window; or, for a window between two points, the ends of the segment that crosses it. */
function rowsInView({ x }: Line, { from, to }: Interval): number[] {
  const rows: number[] = [];
  for (let row = 0; row < x.length; row++) {
    if (x[row] >= from && x[row] <= to) rows.push(row);
    else if (row > 0 && x[row - 1] < from && x[row] > to) rows.push(row - 1, row);
  }
  return rows;
}

function fenceOf(positions: number[]): Interval | null {
  const sorted = new Float64Array(positions.filter(Number.isFinite)).sort();
  if (sorted.length < FEWEST_FOR_OUTLIERS) return null;
  const tail = Math.ceil(sorted.length * TAIL_SHARE);
  const low = sorted[tail];
  const high = sorted[sorted.length - 1 - tail];
  return { from: low - FENCE * (high - low), to: high + FENCE * (high - low) };
}
