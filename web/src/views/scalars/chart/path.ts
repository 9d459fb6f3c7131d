import { breaksBefore } from "../../../api/scalars";
import type { Box } from "../../../ui/plot/geometry";
import type { PlacedLine } from "./scene";

export type Pen = Pick<CanvasPath, "moveTo" | "lineTo">;

/** Whether a segment runs from the previous row to this one. */
export function joinsPrevious({ line, xPx }: PlacedLine, yPx: Float64Array, row: number): boolean {
  if (row <= 0 || row >= xPx.length || breaksBefore(line, row)) return false;
  return !Number.isNaN(xPx[row - 1] + yPx[row - 1] + xPx[row] + yPx[row]);
}

/**
 * Adds a line's segments to a path, cut to the box. A canvas would cut them too, but it works in single
 * precision, and dashes the whole length of a segment that reaches millions of pixels out of view.
 */
export function traceLine(pen: Pen, placed: PlacedLine, yPx: Float64Array, box: Box): void {
  const { xPx } = placed;
  for (let row = 1; row < xPx.length; row++) {
    if (!joinsPrevious(placed, yPx, row)) continue;
    const x0 = xPx[row - 1];
    const y0 = yPx[row - 1];
    if (!isInside(xPx[row], yPx[row], box)) traceSegment(pen, x0, y0, xPx[row], yPx[row], box);
    // Measured from the near end, where the doubles are still precise.
    else if (!isInside(x0, y0, box)) traceSegment(pen, xPx[row], yPx[row], x0, y0, box);
    else {
      pen.moveTo(x0, y0);
      row = traceInside(pen, placed, yPx, row, box);
    }
  }
}

function isInside(x: number, y: number, box: Box): boolean {
  return x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
}

/** Draws to the rows from `first` on, until the line breaks or leaves the box. Gives the last that it reached. */
function traceInside(
  pen: Pen,
  { line, xPx }: PlacedLine,
  yPx: Float64Array,
  first: number,
  box: Box,
): number {
  let row = first;
  for (; row < xPx.length && isInside(xPx[row], yPx[row], box) && !breaksBefore(line, row); row++)
    pen.lineTo(xPx[row], yPx[row]);
  return row - 1;
}

/** Liang and Barsky's clipping: narrows the share of the segment that lies between each pair of edges. */
export function traceSegment(pen: Pen, x0: number, y0: number, x1: number, y1: number, box: Box): void {
  let enter = 0;
  let leave = 1;
  function narrow(start: number, delta: number, low: number, high: number) {
    if (delta === 0) {
      if (start < low || start > high) leave = -1;
      return;
    }
    const atLow = (low - start) / delta;
    const atHigh = (high - start) / delta;
    enter = Math.max(enter, Math.min(atLow, atHigh));
    leave = Math.min(leave, Math.max(atLow, atHigh));
  }
  narrow(x0, x1 - x0, box.left, box.right);
  narrow(y0, y1 - y0, box.top, box.bottom);
  if (!(enter <= leave)) return;
  pen.moveTo(x0 + enter * (x1 - x0), y0 + enter * (y1 - y0));
  pen.lineTo(x0 + leave * (x1 - x0), y0 + leave * (y1 - y0));
}
