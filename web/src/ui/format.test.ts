import { expect, test } from "vitest";
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatExact,
  formatRounded,
  formatWallTime,
} from "./format";

test("counts are exact to the last digit of an int64", () => {
  expect([-1n, -123456n, 2n ** 63n - 1n].map(formatCount)).toEqual([
    "-1",
    "-123,456",
    "9,223,372,036,854,775,807",
  ]);
});

test("exact values read back as the same double", () => {
  for (const value of [0.1 + 0.2, 5e-324, -0, Math.fround(0.1)])
    expect(Number(formatExact(value))).toBe(value);
  expect([Number.NaN, Infinity, -Infinity].map(formatExact)).toEqual(["NaN", "+Inf", "-Inf"]);
});

test("rounded values are short", () => {
  const values = [0.123456, 100, 123456.7, 1e-4, 1.5e10, -2.00001e-7];
  expect(values.map((value) => formatRounded(value))).toEqual([
    "0.1235",
    "100",
    "123457",
    "1e-4",
    "1.5e10",
    "-2e-7",
  ]);
});

test("durations carry over when they round", () => {
  expect([0, 59.6, 3900, 90000, -5].map((seconds) => formatDuration(seconds))).toEqual([
    "0s",
    "1m",
    "1h 5m",
    "1d 1h",
    "-5s",
  ]);
  expect(formatDuration(61.25, 2)).toBe("1m 1.25s");
});

test("a wall time is local, and one that no calendar holds stays a number", () => {
  expect(formatWallTime(new Date(2024, 2, 5, 7, 8, 9).getTime() / 1000)).toBe("Mar 5 07:08:09");
  expect(formatWallTime(1e18)).toBe("1000000000000000000");
});

test("sizes take the nearest unit below", () => {
  expect([0, 999, 1500, 42e6].map(formatBytes)).toEqual(["0 B", "999 B", "1.5 kB", "42 MB"]);
});
