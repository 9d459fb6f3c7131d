// Finds what is marked at the plot's edge: rows that lie off the scale, and restarts.

import { hasBadMember } from "../../../api/scalars";
import { rowsOutside } from "./scans";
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
    // A group's line goes on without a run that has blown up, which must not pass unseen.
    const rows = placed.line.group
      ? placed.xPx.keys()
      : rowsOutside(placed.rawPx, scene.plot.top, scene.plot.bottom);
    for (const row of rows) {
      const kind = edgeKindOf(scene, placed, row) ?? (hasBadMember(placed.line, row) ? "nan" : null);
      const x = placed.xPx[row];
      if (!kind || !isInWindow(scene, x)) continue;
      const cell = `${kind} ${Math.round(x / MARK_SPACING_PX)}`;
      if (!marks.has(cell)) marks.set(cell, { kind, x, colour: placed.style.colour });
    }
  }
  return [...marks.values()];
}

export interface RestartMark {
  kind: "flag" | "tick";
  x: number;
  colour: string;
}

const RESTART_SPACING_PX = { flag: 36, tick: 6 };

/** A flag where a restart superseded points. Other restarts, and flags that have no room, get a tick. */
export function findRestartMarks(scene: Scene): RestartMark[] {
  const restarts = scene.lines
    .flatMap(({ line, style }) =>
      line.restarts.map(({ x, supersedes }) => ({
        x: scene.xScale.pixel(x),
        supersedes,
        colour: style.colour,
      })),
    )
    .filter(({ x }) => isInWindow(scene, x))
    .sort((a, b) => a.x - b.x);

  const lastX = { flag: -Infinity, tick: -Infinity };
  return restarts.flatMap(({ x, supersedes, colour }): RestartMark | [] => {
    const kind = supersedes && x - lastX.flag >= RESTART_SPACING_PX.flag ? "flag" : "tick";
    if (x - lastX[kind] < RESTART_SPACING_PX[kind]) return [];
    lastX[kind] = x;
    return { kind, x, colour };
  });
}
