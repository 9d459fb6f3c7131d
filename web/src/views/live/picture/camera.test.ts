import { expect, test } from "vitest";
import { formatCamera, parseCamera, Stage, WHOLE } from "./camera";

const stage = new Stage({ height: 50_000, width: 4000 }, { height: 500, width: 800 });

test("the whole is centred, with square cells", () => {
  expect(stage.place(WHOLE)).toEqual({ scale: 0.01, x: 380, y: 0 });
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

test("a malformed zoom is dropped", () => {
  expect(["", "2,1", "0,0.5,0.5", "a,b,c"].map(parseCamera)).toEqual(Array(4).fill(undefined));
});
