// The passes over all of a line's rows that several steps of drawing share. The browser compiles each hot loop
// twice or more, and for the page's first chart that costs more than the rows do. So the loops are few and
// small, and what is rare is handled outside them.

import type { Interval } from "../../../api/scalars";

/** The rows whose value is below `from`, above `to`, or NaN. */
export function rowsOutside(values: Float64Array, from: number, to: number): number[] {
  const rows: number[] = [];
  for (let row = 0; row < values.length; row++) {
    if (!(values[row] >= from && values[row] <= to)) rows.push(row);
  }
  return rows;
}

/** What `widen` starts from. It stays so, with `from` above `to`, while no value is allowed. */
export function emptyRange(): Interval {
  return { from: Infinity, to: -Infinity };
}

/** Makes `range` take in those of the values that are allowed. */
export function widen(range: Interval, values: Float64Array, allowed: Interval): void {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (!(value >= allowed.from && value <= allowed.to)) continue;
    if (value < range.from) range.from = value;
    if (value > range.to) range.to = value;
  }
}
