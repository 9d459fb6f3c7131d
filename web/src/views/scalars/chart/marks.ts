// Finds the rows that a plain line would hide: those off the scale, and spikes in a faint raw line.

import { isInWindow, type PlacedLine, type Scene } from "./scene";

export type EdgeKind = "above" | "below" | "nan" | "+inf" | "-inf";

/** How far inside the plot's edge a mark is centred. */
const EDGE_INSET_PX = 5;

/** Why a row's raw value is not where the scale would put it, or null if it is. */
export function edgeKindOf({ plot }: Scene, { line, rawPx }: PlacedLine, row: number): EdgeKind | null {
  const y = rawPx[row];
  if (y >= plot.top && y <= plot.bottom) return null;
  const value = line.values[row];
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value > 0 ? "+inf" : "-inf";
  // A finite value without a place is zero or less on a log scale.
  return y < plot.top ? "above" : "below";
}

export function edgeY({ plot }: Scene, kind: EdgeKind): number {
  return kind === "above" || kind === "+inf" ? plot.top + EDGE_INSET_PX : plot.bottom - EDGE_INSET_PX;
}

/** Where a row is seen: at its raw value, or at the edge that marks it. */
export function shownY(scene: Scene, placed: PlacedLine, row: number): number {
  const kind = edgeKindOf(scene, placed, row);
  return kind ? edgeY(scene, kind) : placed.rawPx[row];
}

export interface EdgeMark {
  kind: EdgeKind;
  x: number;
  colour: string;
}

/** Marks of one kind that are closer than this would only cover each other. */
const MARK_SPACING_PX = 7;

export function findEdgeMarks(scene: Scene, lines: readonly PlacedLine[]): EdgeMark[] {
  const marks = new Map<string, EdgeMark>();
  for (const placed of lines) {
    placed.xPx.forEach((x, row) => {
      const kind = isInWindow(scene, x) && edgeKindOf(scene, placed, row);
      if (!kind) return;
      const cell = `${kind} ${Math.round(x / MARK_SPACING_PX)}`;
      if (!marks.has(cell)) marks.set(cell, { kind, x, colour: placed.style.colour });
    });
  }
  return [...marks.values()];
}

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
