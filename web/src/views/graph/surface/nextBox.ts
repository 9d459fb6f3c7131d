import type { Point, Rect } from "../layout/geometry";

/** Straying from the direction counts for more than going along it. */
const STRAYING_COST = 2;

/** Boxes go by the middle of their top edge, so that an open box comes just before what it holds. */
const anchorOf = ({ x, y, width }: Rect): Point => ({ x: x + width / 2, y });

/** Where an arrow key leads. With no box to start from, to the topmost. */
export function nextBox<Box extends Rect>(boxes: readonly Box[], from: Box | undefined, direction: Point) {
  function costOf(box: Box): number {
    if (!from) return box.y;
    const [x, y] = [anchorOf(box).x - anchorOf(from).x, box.y - from.y];
    const along = x * direction.x + y * direction.y;
    return along < 1 ? Infinity : along + STRAYING_COST * Math.abs(x * direction.y + y * direction.x);
  }
  let best: Box | undefined;
  for (const box of boxes) if (costOf(box) < (best ? costOf(best) : Infinity)) best = box;
  return best;
}
