import { expect, test } from "vitest";
import { lineOf, noise, numbered, sceneOf } from "../../../testing/samples";
import {
  latestReading,
  positionOf,
  readingAt,
  readingNear,
  readingsAround,
  stepAcross,
  stepAlong,
} from "./probe";
import { sortedBy, summarise } from "./summary";

test("a spike off the scale is caught from a few pixels away, at its mark", () => {
  const scene = sceneOf([lineOf(noise(2000).with(700, 1000))]);
  expect(readingNear(scene, { x: scene.xScale.pixel(700) + 3, y: scene.plot.top })?.row).toBe(700);
});

test("the keyboard reaches each of ten points at one step", () => {
  const scene = sceneOf([lineOf(noise(10), Array(10).fill(0))]);
  const [placed] = scene.lines;
  for (let row = 0; row < 9; row++) {
    const next = stepAlong(scene, { placed, row }, 1);
    expect(readingNear(scene, positionOf(scene, next))?.row).toBe(row + 1);
  }
});

test("the latest point is the last one written in the window", () => {
  const scene = sceneOf([lineOf([1, 2, 3, 4], [0, 8, 2, 50])], { xWindow: { from: 0, to: 10 } });
  expect(latestReading(scene, scene.lines[0])?.row).toBe(2);
  expect(summarise(scene, scene.lines[0])).toMatchObject({ value: 3, step: 2n, min: 1, max: 3, points: 4 });
});

const stack = sceneOf(numbered("run", 100).map((name, level) => lineOf([level, level], [0, 1], name)));

test("of many lines, the tooltip lists those around the focus, highest first", () => {
  const { shown, omitted } = readingsAround(stack, { placed: stack.lines[50], row: 0 }, 3);
  expect(shown.map(({ placed }) => placed.line.runName)).toEqual(["run51", "run50", "run49"]);
  expect(omitted).toBe(97);
});

test("up and down go to the neighbouring lines", () => {
  const from = { placed: stack.lines[50], row: 0 };
  expect(stepAcross(stack, from, -1).placed).toBe(stack.lines[51]);
  expect(stepAcross(stack, from, 1).placed).toBe(stack.lines[49]);
});

test("a diverged line sorts last in both directions", () => {
  const scene = sceneOf([lineOf([Number.NaN], [0], "a"), lineOf([2], [0], "b"), lineOf([1], [0], "c")]);
  const summaries = scene.lines.map((placed) => summarise(scene, placed));
  const order = (descending: boolean) =>
    sortedBy(summaries, "value", descending).map(({ placed }) => placed.line.runName);
  expect([order(false), order(true)]).toEqual([
    ["c", "b", "a"],
    ["b", "c", "a"],
  ]);
});

// Columns are 100 steps wide. The first holds its two ends, and its extremes at steps 30 and 60.
const reduced = sceneOf([{ ...lineOf([5, 9, 1, 6, 5, 5], [0, 30, 60, 99, 100, 10_000]), exact: false }]);

function stepRead(x: number, section: Parameters<typeof readingAt>[3] = null) {
  const reading = readingAt(reduced, reduced.lines[0], x, section);
  return reading?.placed.line.x[reading.row];
}

test("a reduced line is read at the ends of a column, and at an extreme only on its very step", () => {
  expect([31, 58, 30].map((x) => stepRead(x))).toEqual([0, 99, 30]);
});

test("a cross-section gives the point at its own x, and is not used elsewhere", () => {
  const section = { x: 31, lines: new Map([["a", lineOf([9, 4, 3], [30, 31, 32])]]) };
  expect([stepRead(31, section), stepRead(32, section)]).toEqual([31, 0]);
  expect(stepRead(31, { x: 31, lines: new Map([["a", lineOf([])]]) })).toBe(0);
});
