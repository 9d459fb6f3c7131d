import { boundsOf, overlaps, type Point } from "./geometry";

/** Which side of the line from `a` through `b` a point lies on: -1, 1, or 0 if it is on the line. */
function sideOf(a: Point, b: Point, point: Point): number {
  return Math.sign((b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x));
}

function cross(one: readonly Point[], other: readonly Point[]): boolean {
  const separates = (a: Point, b: Point, c: Point, d: Point) => sideOf(a, b, c) * sideOf(a, b, d) < 0;
  return one
    .slice(1)
    .some((b, i) =>
      other.slice(1).some((d, j) => separates(one[i], b, other[j], d) && separates(other[j], d, one[i], b)),
    );
}

/** How many pairs of the lines cross. Lines that only touch do not. */
export function countCrossings(lines: readonly (readonly Point[])[]): number {
  const bounds = lines.map(boundsOf);
  let count = 0;
  for (let one = 0; one < lines.length; one++) {
    for (let other = 0; other < one; other++) {
      if (overlaps(bounds[one], bounds[other]) && cross(lines[one], lines[other])) count++;
    }
  }
  return count;
}
