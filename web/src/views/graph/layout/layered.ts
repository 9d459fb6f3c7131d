// A layered layout for what is too much for dagre. It crosses more edges, but costs little more than a sort.

import { groupBy } from "../../../state/collections";
import { centreOf, type Extent, type Rect } from "./geometry";
import { BOX_GAP, type Placement, type Problem, RANK_GAP, type Route } from "./problem";

const WIDEST_ROW = 2400;

/** Sets boxes in rows that are centred on x = 0, from `top` down. */
export function packRows(boxes: readonly Extent[], top: number, widest: number): Rect[] {
  const placed: Rect[] = [];
  let row: Rect[] = [];
  let [x, y] = [0, top];
  const endRow = () => {
    for (const box of row) placed.push({ ...box, x: box.x - (x - BOX_GAP) / 2 });
    y += row.reduce((tallest, { height }) => Math.max(tallest, height), 0) + BOX_GAP;
    [row, x] = [[], 0];
  };
  for (const { width, height } of boxes) {
    if (row.length > 0 && x + width > widest) endRow();
    row.push({ x, y, width, height });
    x += width + BOX_GAP;
  }
  endRow();
  return placed;
}

/** A source goes just above its first consumer, and not to the top of the picture. */
function lowerSources({ arrows }: Problem, ranks: Int32Array): Int32Array {
  const lowered = ranks.slice();
  for (const [from, own] of groupBy(arrows, (arrow) => arrow.from)) {
    if (ranks[from] > 0) continue;
    lowered[from] = Math.max(own.reduce((first, { to }) => Math.min(first, ranks[to]), Infinity) - 1, 0);
  }
  return lowered;
}

function route(from: Rect, to: Rect, rankSpan: number): Route {
  const start = { x: centreOf(from).x, y: from.y + from.height };
  const end = { x: centreOf(to).x, y: to.y };
  const [below, above] = [start.y + RANK_GAP / 2, end.y - RANK_GAP / 2];
  if (rankSpan === 1) {
    const points = [start, { x: start.x, y: below }, { x: end.x, y: above }, end];
    return { points, labelAt: { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 } };
  }
  // The others go round: forwards on the right, backwards on the left, and the longer the farther out.
  const clearance = BOX_GAP + 6 * Math.log2(1 + Math.abs(rankSpan));
  const x =
    rankSpan > 0
      ? Math.max(from.x + from.width, to.x + to.width) + clearance
      : Math.min(from.x, to.x) - clearance;
  const points = [
    start,
    { x: start.x, y: below },
    { x, y: below },
    { x, y: above },
    { x: end.x, y: above },
    end,
  ];
  return { points, labelAt: { x, y: (below + above) / 2 } };
}

export function layOutInLayers(problem: Problem, longestPathRanks: Int32Array): Placement {
  const ranks = lowerSources(problem, longestPathRanks);
  const incoming = groupBy(problem.arrows, ({ to }) => to);
  const layers = [...groupBy(problem.boxes.keys(), (box) => ranks[box])].sort(([a], [b]) => a - b);

  const boxes = new Array<Rect>(problem.boxes.length);
  const meanSourceX = (box: number) => {
    const xs = (incoming.get(box) ?? []).flatMap(({ from }) => (boxes[from] ? centreOf(boxes[from]).x : []));
    return xs.reduce((sum, x) => sum + x, 0) / Math.max(xs.length, 1);
  };
  let top = 0;
  for (const [, members] of layers) {
    const ordered = members.map((box) => ({ box, x: meanSourceX(box) })).sort((a, b) => a.x - b.x);
    const extents = ordered.map(({ box }) => problem.boxes[box]);
    packRows(extents, top, WIDEST_ROW).forEach((rect, at) => {
      boxes[ordered[at].box] = rect;
      top = Math.max(top, rect.y + rect.height + RANK_GAP);
    });
  }
  const routes = problem.arrows.map(({ from, to }) => route(boxes[from], boxes[to], ranks[to] - ranks[from]));
  return { boxes, routes };
}
