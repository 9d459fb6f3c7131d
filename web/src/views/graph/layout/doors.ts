// Where just one edge enters or leaves an open box, it runs on through a door, and needs no port to name its far end.

import type { Interior } from "../outline/interior";
import type { Problem } from "./problem";
import { type Arrow, findRanks } from "./ranks";

const SIDES = ["input", "output"] as const;
export type Side = (typeof SIDES)[number];

export type BySide<Value> = Partial<Record<Side, Value>>;

/** Each tie takes a lane in the layout. */
const MOST_TIES = 12;

const countOf = ({ main, ports }: Interior) => main.length + ports.length;

/** In a cycle there is no telling which side of a box an arrow will meet. */
function hasCycle(count: number, arrows: readonly Arrow[]): boolean {
  const ranks = findRanks(count, arrows);
  return arrows.some(({ from, to }) => ranks[to] <= ranks[from]);
}

function countArrowsAt(side: Side, count: number, arrows: readonly Arrow[]): Int32Array {
  const counts = new Int32Array(count);
  for (const { from, to } of arrows) counts[side === "input" ? to : from]++;
  return counts;
}

/** For each box, the sides that just one link meets. */
export function findSingleSides(interior: Interior): Side[][] {
  const count = countOf(interior);
  if (hasCycle(count, interior.links)) return [];
  const counts = SIDES.map((side) => countArrowsAt(side, count, interior.links));
  return interior.main.map((_, box) => SIDES.filter((_, side) => counts[side][box] === 1));
}

/** The positions of the ports that become doors, and the ties that hold those above and below all else. */
export function findDoors(interior: Interior, arrows: readonly Arrow[], singleSides: readonly Side[]) {
  const count = countOf(interior);
  const doors: BySide<number> = {};
  const ties: Problem["arrows"] = [];
  for (const side of hasCycle(count, arrows) ? [] : singleSides) {
    const ports = [...interior.ports.keys()].filter((port) => interior.ports[port].kind === side);
    const door = interior.main.length + ports[0];
    const counts = countArrowsAt(side, count, arrows);
    const untied = [...counts.keys()].filter((position) => counts[position] === 0 && position !== door);
    if (ports.length !== 1 || counts[door] > 0 || untied.length > MOST_TIES) continue;
    doors[side] = door;
    for (const other of untied) {
      const [from, to] = side === "input" ? [door, other] : [other, door];
      ties.push({ from, to, labelWidth: 0, isTie: true });
    }
  }
  return { doors, ties };
}
