import type { Point } from "../layout/geometry";

const ARROW_LENGTH = 6;
const ARROW_HALF_WIDTH = 3;

/** Any rounder, and an edge beside a tall box would cut its corner. */
const TALLEST_CORNER = 20;

const spell = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** Where the rounding of a corner ends, on the way to the next point. */
function cornerEnd(corner: Point, next: Point): Point {
  const share = Math.min(0.5, TALLEST_CORNER / Math.abs(next.y - corner.y));
  return { x: corner.x + (next.x - corner.x) * share, y: corner.y + (next.y - corner.y) * share };
}

/** A path from the first point to the last, with the corners rounded off. */
export function curveThrough(points: readonly Point[]): string {
  let path = `M${spell(points[0])}`;
  for (let at = 1; at < points.length - 1; at++) {
    const [before, corner, after] = [points[at - 1], points[at], points[at + 1]];
    path += `L${spell(cornerEnd(corner, before))}Q${spell(corner)} ${spell(cornerEnd(corner, after))}`;
  }
  return `${path}L${spell(points[points.length - 1])}`;
}

/** Routes meet boxes upright, so the head points straight down or up. */
export function arrowHead(points: readonly Point[]): string {
  const [before, tip] = points.slice(-2);
  const y = tip.y + (tip.y >= before.y ? -ARROW_LENGTH : ARROW_LENGTH);
  const corners = [-ARROW_HALF_WIDTH, ARROW_HALF_WIDTH].map((offset) => spell({ x: tip.x + offset, y }));
  return `M${spell(tip)}L${corners.join("L")}Z`;
}
