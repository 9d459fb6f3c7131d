import { expect, test } from "vitest";
import { layOutLegend } from "./legendLayout";

test("entries take the fewest rows in which each has its width, and share what is left", () => {
  expect(layOutLegend(3, () => 100, 320)).toEqual({ rows: 1, listed: 3, columnsPx: [100, 100, 100] });
  expect(layOutLegend(3, () => 100, 310)).toEqual({ rows: 2, listed: 3, columnsPx: [150, 150] });
});

test("of too many entries, the last cell is left for the link", () => {
  expect(layOutLegend(2000, () => 100, 310)).toMatchObject({ rows: 3, listed: 5 });
});

test("an entry wider than the legend gets all of it", () => {
  expect(layOutLegend(1, () => 500, 310)).toEqual({ rows: 1, listed: 1, columnsPx: [310] });
});
