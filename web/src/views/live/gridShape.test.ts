import { expect, test } from "vitest";
import { MOST_VIEWS } from "../../api/live";
import { shapeGrid } from "./gridShape";

const ROOM = { width: 1150, height: 700 };

test("few cards fill the room, and many scroll", () => {
  expect(shapeGrid(ROOM, 1, "medium", 1)).toEqual({
    columns: 1,
    columnWidth: 1142,
    rowHeight: 692,
    scrolls: false,
  });
  expect(shapeGrid(ROOM, 2, "medium", 1)).toMatchObject({ columns: 2, rowHeight: 692 });
  expect(shapeGrid(ROOM, 5000, "medium", 1)).toMatchObject({ columns: 3, rowHeight: 230, scrolls: true });
});

test("workers keep to their columns", () => {
  expect([2, 3, 4].map((abreast) => shapeGrid(ROOM, 60, "medium", abreast).columns)).toEqual([2, 3, 3]);
});

test("no screen shows more cards than one request holds", () => {
  const { columns, rowHeight } = shapeGrid({ width: 7680, height: 4320 }, 5000, "small", 1);
  expect(columns * (Math.floor(4320 / rowHeight) + 1)).toBeLessThanOrEqual(MOST_VIEWS);
});
