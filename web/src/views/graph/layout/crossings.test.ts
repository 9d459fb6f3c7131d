import { expect, test } from "vitest";
import { countCrossings } from "./crossings";

const downThrough = (...xs: number[]) => xs.map((x, y) => ({ x, y }));

test("lines that swap sides cross, and lines that share an end do not", () => {
  expect(countCrossings([downThrough(0, 0, 2), downThrough(2, 2, 0)])).toBe(1);
  expect(countCrossings([downThrough(1, 0, 0), downThrough(1, 2, 2)])).toBe(0);
});
