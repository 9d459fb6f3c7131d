const LEAST_SPIKE_PX = 10;
const NEIGHBOUR_ROWS = 12;
// Among fewer, the end of any plain rise or fall would stand clear.
const FEWEST_ROWS = 5;

/** The rows that stand clear of their neighbours by more than those differ among themselves. */
export function findSpikes(yPx: Float64Array): number[] {
  const spikes: number[] = [];
  if (yPx.length < FEWEST_ROWS) return spikes;
  // The first row is left out: it is the usual top of a falling curve.
  for (let row = 1; row < yPx.length; row++) {
    if (Math.abs(yPx[row] - yPx[row - 1]) < LEAST_SPIKE_PX) continue;
    if (standsClear(yPx, row)) spikes.push(row);
  }
  return spikes;
}

/** Looks outwards from the row, because in noise the nearest neighbours settle it. */
function standsClear(yPx: Float64Array, row: number): boolean {
  const y = yPx[row];
  let low = Infinity;
  let high = -Infinity;
  for (let distance = 1; distance <= NEIGHBOUR_ROWS; distance++) {
    const before = row >= distance ? yPx[row - distance] : Number.NaN;
    const after = row + distance < yPx.length ? yPx[row + distance] : Number.NaN;
    if (before < low) low = before;
    if (after < low) low = after;
    if (before > high) high = before;
    if (after > high) high = after;
    if (!(Math.max(low - y, y - high) >= Math.max(high - low, LEAST_SPIKE_PX))) return false;
  }
  return low <= high;
}
