const MOST_ROWS = 3;
const COLUMN_GAP_PX = 10;

export interface LegendLayout {
  rows: number;
  /** How many entries are listed. If that is not all, the cell after them holds a link to the rest. */
  listed: number;
  columnsPx: number[];
}

/** Fills columns from the left, in the fewest rows that give each entry the width that it needs. */
export function layOutLegend(
  count: number,
  needPx: (entry: number) => number,
  widthPx: number,
): LegendLayout {
  for (let rows = 1; ; rows++) {
    const columnsPx: number[] = [];
    let freePx = widthPx + COLUMN_GAP_PX;
    for (let first = 0; first < count; first += rows) {
      const needs = Array.from({ length: Math.min(rows, count - first) }, (_, row) => needPx(first + row));
      const columnPx = Math.max(...needs);
      if (first > 0 && columnPx + COLUMN_GAP_PX > freePx) break;
      columnsPx.push(columnPx);
      freePx -= columnPx + COLUMN_GAP_PX;
    }
    const cells = rows * columnsPx.length;
    if (cells < count && rows < MOST_ROWS) continue;
    return {
      rows,
      listed: cells < count ? cells - 1 : count,
      columnsPx: columnsPx.map((columnPx) => columnPx + freePx / columnsPx.length),
    };
  }
}
