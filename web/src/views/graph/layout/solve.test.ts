import { expect, test } from "vitest";
import { contains, overlaps, type Rect } from "./geometry";
import type { Problem } from "./problem";
import { type Arrow, findRanks } from "./ranks";
import { solve } from "./solve";

const arrowsOf = (...pairs: [number, number][]): Arrow[] => pairs.map(([from, to]) => ({ from, to }));
const path = (count: number) => Array.from({ length: count - 1 }, (_, from) => ({ from, to: from + 1 }));
const tree = (count: number) => path(count).map(({ to }) => ({ from: Math.floor((to - 1) / 3), to }));

function problemOf(count: number, arrows: Arrow[]): Problem {
  const boxes = Array.from({ length: count }, (_, box) => ({ width: 80 + 20 * (box % 4), height: 36 }));
  return { boxes, arrows: arrows.map((arrow) => ({ ...arrow, labelWidth: 20 })) };
}

function overlapping(boxes: readonly Rect[]): Rect[] {
  return boxes.filter((box, at) => boxes.slice(0, at).some((other) => overlaps(box, other)));
}

test("a rank is the longest path to a vertex", () => {
  expect([...findRanks(4, arrowsOf([0, 1], [1, 2], [0, 2], [3, 2]))]).toEqual([0, 1, 2, 0]);
});

test("a cycle is entered where it is fed", () => {
  expect([...findRanks(4, arrowsOf([0, 1], [1, 2], [2, 0], [3, 1]))]).toEqual([3, 1, 2, 0]);
});

test("a long chain is ranked without recursion", () => {
  expect(findRanks(200_000, path(200_000)).at(-1)).toBe(199_999);
});

test.each([
  ["a diamond", problemOf(4, arrowsOf([0, 1], [0, 2], [1, 3], [2, 3], [0, 3]))],
  ["a small tree", problemOf(40, tree(40))],
  ["a tree too large for dagre", problemOf(400, tree(400))],
  ["a chain too long for dagre", problemOf(400, [...path(400), { from: 0, to: 399 }])],
  ["a pair among loose boxes", problemOf(30, arrowsOf([20, 7]))],
])("%s flows downwards, from border to border, without overlaps", (_, problem) => {
  const { boxes, routes, width, height } = solve(problem);
  expect(boxes).toMatchObject(problem.boxes);
  expect(overlapping(boxes)).toEqual([]);
  const whole = { x: -0.01, y: -0.01, width: width + 0.02, height: height + 0.02 };
  expect(boxes.filter((box) => !contains(whole, box))).toEqual([]);
  problem.arrows.forEach(({ from, to }, arrow) => {
    const { points } = routes[arrow];
    expect(points[0].y).toBeCloseTo(boxes[from].y + boxes[from].height);
    expect(points.at(-1)?.y).toBeCloseTo(boxes[to].y);
    expect(boxes[to].y).toBeGreaterThan(points[0].y);
  });
});

test.each([3, 300])("a cycle of %i boxes is laid out with all its arrows", (count) => {
  const { boxes, routes } = solve(problemOf(count, [...path(count), { from: count - 1, to: 0 }]));
  expect(overlapping(boxes)).toEqual([]);
  expect(routes).toHaveLength(count);
  expect(routes.flatMap(({ points }) => points).filter(({ x, y }) => !Number.isFinite(x + y))).toEqual([]);
});

test("nothing takes no room", () => {
  expect(solve(problemOf(0, []))).toEqual({ width: 0, height: 0, boxes: [], routes: [] });
});
