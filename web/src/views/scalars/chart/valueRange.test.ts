import { expect, test } from "vitest";
import { lineOf, noise } from "../../../testing/samples";
import { valueRange } from "./valueRange";

const ALL = { from: -Infinity, to: Infinity };

test("a spike stays out of the range only when asked", () => {
  const lines = [lineOf(noise(100).with(50, 1000))];
  expect(valueRange(lines, ALL, false, true)).toEqual({ from: 0, to: 1 });
  expect(valueRange(lines, ALL, false, false)).toEqual({ from: 0, to: 1000 });
});

test("on a log scale, outliers are judged by ratios", () => {
  const values = noise(100).map((value) => 10 ** value);
  expect(valueRange([lineOf(values.with(5, 500).with(6, 1e-9))], ALL, true, true)).toEqual({
    from: 1,
    to: 500,
  });
});

test("a curve without outliers is not cropped", () => {
  const falling = Array.from({ length: 200 }, (_, step) => Math.exp(-step / 30));
  expect(valueRange([lineOf(falling)], ALL, false, true)?.to).toBe(1);
});

test("a short line is not outvoted by a long one", () => {
  expect(valueRange([lineOf(noise(1000)), lineOf([50, 51])], ALL, false, true)?.to).toBe(51);
});

test("values without a place leave the range alone", () => {
  expect(valueRange([lineOf([1, Number.NaN, Infinity, -Infinity, 2])], ALL, false, true)).toEqual({
    from: 1,
    to: 2,
  });
  expect(valueRange([lineOf([0, -1, 3, 4])], ALL, true, true)).toEqual({ from: 3, to: 4 });
  expect(valueRange([lineOf([Number.NaN])], ALL, false, true)).toBeNull();
});

test("covers the window's rows, or else the segment that crosses it", () => {
  const lines = [lineOf([9, 1, 2, 7], [0, 10, 20, 30])];
  expect(valueRange(lines, { from: 5, to: 25 }, false, true)).toEqual({ from: 1, to: 2 });
  expect(valueRange(lines, { from: 22, to: 25 }, false, true)).toEqual({ from: 2, to: 7 });
});
