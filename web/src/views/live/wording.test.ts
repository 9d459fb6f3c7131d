import { expect, test } from "vitest";
import { formatShare } from "../../ui/format";
import { formatInCell, formatValue } from "./wording";

const single = { values: new Float32Array() };

test("a value has just the digits that identify it", () => {
  const values = [0.1, 1 / 3, 16_777_216, 1e-40, -0, -Infinity].map(Math.fround);
  expect(values.map((value) => formatValue(value, single))).toEqual([
    "0.1",
    "0.33333334",
    "16777216",
    "1e-40",
    "-0",
    "-Inf",
  ]);
  expect(formatValue(1 / 3, { values: new Float64Array() })).toBe("0.3333333333333333");
});

test("a cell shows as many digits as fit", () => {
  expect([6, 9, 20].map((room) => formatInCell(Math.fround(-1 / 3), single, room))).toEqual([
    "-0.333",
    "-0.333333",
    "-0.33333334",
  ]);
});

test("a share never rounds to none or all", () => {
  expect([0, 1e-6, 0.255, 0.99999, 1].map(formatShare)).toEqual(["0%", "<0.1%", "25.5%", ">99.9%", "100%"]);
});
