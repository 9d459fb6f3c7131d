import { expect, test } from "vitest";
import { bucketCount } from "./resolution";

test("a few lines get a bucket for each pixel, and nearby widths ask the same", () => {
  expect(bucketCount(401, 8)).toBeGreaterThanOrEqual(401);
  expect(bucketCount(401, 8)).toBe(bucketCount(410, 8));
  expect(bucketCount(20000, 1)).toBe(8192);
});

test("the buckets of all lines together stay bounded", () => {
  for (const lines of [100, 500, 2000]) expect(bucketCount(2000, lines) * lines).toBeLessThan(20_000);
});
