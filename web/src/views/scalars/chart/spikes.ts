const LEAST_SPIKE_PX = 10;
const NEIGHBOUR_ROWS = 12;

/** The rows that stand clear of their neighbours by more than those differ among themselves. */
export function findSpikes(yPx: Float64Array): number[] {
  const spikes: number[] = [];
  // The first row is left out: it is the usual top of a falling curve.
  for (let row = 1; row < yPx.length; row++) {
    const y = yPx[row];
    if (Number.isNaN(y) || Math.abs(y - yPx[row - 1]) < LEAST_SPIKE_PX) continue;
    let low = Infinity;
    let high = -Infinity;
    const end = Math.min(row + NEIGHBOUR_ROWS + 1, yPx.length);
    for (let other = Math.max(row - NEIGHBOUR_ROWS, 0); other < end; other++) {
      if (other === row || Number.isNaN(yPx[other])) continue;
      low = Math.min(low, yPx[other]);
      high = Math.max(high, yPx[other]);
    }
    const clearance = Math.max(low - y, y - high);
    if (low <= high && clearance >= Math.max(high - low, LEAST_SPIKE_PX)) spikes.push(row);
  }
  return spikes;
}
