import { expect, test } from "vitest";
import { formatCamera, parseCamera, Stage, WHOLE } from "./camera";

const stage = new Stage({ height: 50_000, width: 4000 }, { height: 500, width: 800 }, true);

test("the whole is centred, with square cells", () => {
  expect(stage.place(WHOLE)).toMatchObject({ cell: { width: 0.01, height: 0.01 }, x: 380, y: 0 });
  expect(stage.visible(WHOLE)).toEqual([0, 0, 50_000, 4000]);
  expect(stage.cellAt(WHOLE, { x: 379, y: 10 })).toBeNull();
});

test("a zoom keeps the cell under the pointer, and so does its link", () => {
  const pointer = { x: 410.005, y: 123.005 };
  const camera = stage.zoomed(WHOLE, 5000, pointer);
  expect(stage.cellAt(camera, pointer)).toEqual({ x: 3000, y: 12_300 });
  expect(stage.visible(camera)).toEqual([12_298, 2992, 11, 17]);
  expect(stage.visible(parseCamera(formatCamera(camera)) ?? WHOLE)).toEqual(stage.visible(camera));
  expect(stage.zoomed(camera, 1e-9, pointer).zoom).toBe(1);
});

test("a drag stops at the edge, and comes straight back", () => {
  const atCorner = stage.panned({ ...WHOLE, zoom: 1000 }, { x: 1e9, y: 1e9 });
  expect(stage.visible(atCorner)).toEqual([0, 0, 50, 80]);
  expect(stage.visible(stage.panned(atCorner, { x: -15, y: 0 }))).toEqual([0, 1, 50, 81]);
});

test("a thin picture has oblong cells, until a zoom makes them square", () => {
  const viewport = { width: 192, height: 150 };
  const cellOf = (height: number, width: number) => new Stage({ height, width }, viewport).place(WHOLE).cell;
  expect(cellOf(2, 96)).toEqual({ width: 2, height: 24 });
  expect(cellOf(150, 4)).toEqual({ width: 16, height: 1 });
  expect(cellOf(32, 96)).toEqual({ width: 2, height: 2 });

  const thin = new Stage({ height: 2, width: 96 }, viewport);
  const pointer = thin.middleOf(WHOLE, { x: 70, y: 1 });
  expect(pointer).toEqual({ x: 141, y: 87 });
  for (const factor of [1, 4, 20]) {
    const camera = thin.zoomed(WHOLE, factor, pointer);
    expect(thin.cellAt(camera, pointer)).toEqual({ x: 70, y: 1 });
    expect(thin.place(camera).cell).toEqual({ width: 2 * factor, height: Math.max(2 * factor, 24) });
  }
});

test("a malformed zoom is dropped", () => {
  expect(["", "2,1", "0,0.5,0.5", "a,b,c"].map(parseCamera)).toEqual(Array(4).fill(undefined));
});
