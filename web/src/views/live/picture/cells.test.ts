import { expect, test } from "vitest";
import { layoutOf, tileOf } from "../../../testing/tiles";
import { blockExtent, indexOf, paddingCorner, valuesAt } from "./cells";

test("a kernel's cell has the same filter in either axis order", () => {
  const last = {
    shape: [3, 2, 4, 5],
    slice: [],
    layout: layoutOf({ kind: "kernel", rows: [2, 0], columns: [3, 1] }),
  };
  const first = {
    shape: [5, 4, 3, 2],
    slice: [],
    layout: layoutOf({ kind: "kernel", rows: [1, 2], columns: [0, 3] }),
  };
  expect(indexOf(last, { y: 10, x: 8 })).toEqual([1, 0, 3, 4]);
  expect(indexOf(first, { y: 10, x: 8 })).toEqual([4, 3, 1, 0]);
  expect([last, first].map(blockExtent)).toEqual(Array(2).fill({ height: 3, width: 2 }));
});

test("channels wrap into panels, and those past the last are padding", () => {
  const layout = layoutOf({
    kind: "channels",
    rows: [1],
    columns: [2],
    wrap_axis: 3,
    wrap_columns: 3,
    slice_axes: [0],
  });
  const tile = { shape: [8, 4, 6, 5], slice: [7], layout };
  expect(indexOf(tile, { y: 5, x: 11 })).toEqual([7, 1, 5, 4]);
  expect(indexOf(tile, { y: 5, x: 12 })).toBeNull();
  expect(paddingCorner(tile)).toEqual({ y: 4, x: 12 });
  expect(paddingCorner({ ...tile, shape: [8, 4, 6, 6] })).toBeNull();
});

test("a vector is folded, with no outlines", () => {
  const layout = layoutOf({ kind: "vector", rows: [], columns: [], wrap_axis: 0, wrap_columns: 4 });
  const tile = { shape: [10], slice: [], layout };
  expect(indexOf(tile, { y: 2, x: 1 })).toEqual([9]);
  expect(blockExtent(tile)).toBeNull();
});

test("values are found through the region, the bin and the planes", () => {
  const tile = tileOf([1, 2, 3, 4, 5, 6, 7, 8], {
    region: [4, 8, 8, 8],
    bin: 4,
    height: 2,
    width: 2,
    planes: 2,
  });
  expect(valuesAt(tile, { y: 8, x: 11 })).toEqual([3, 7]);
  expect(valuesAt(tile, { y: 3, x: 11 })).toBeNull();
  expect(valuesAt(tile, { y: 8, x: 16 })).toBeNull();
});
