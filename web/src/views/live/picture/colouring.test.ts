import { expect, test } from "vitest";
import type { Tile } from "../../../api/live";
import { tileOf } from "../../../testing/tiles";
import { lookupTable, MAP_NAMES, type MapChoice, NON_FINITE, unpack } from "../../../ui/colourMaps";
import { chooseColouring, colourTile } from "./colouring";

function colours(tile: Tile, choice: MapChoice) {
  const pixels = new Uint32Array(tile.height * tile.width);
  colourTile(tile, chooseColouring(tile, [], choice, "light"), pixels);
  return [...pixels].map(unpack);
}

const greys = (tile: Tile) => colours(tile, "grey").map(([red]) => red);

test("a map runs from min to max, whatever their size", () => {
  expect(colours(tileOf([2, 6]), "viridis")).toEqual([
    [68, 1, 84],
    [253, 231, 37],
  ]);
  expect(greys(tileOf([1e-30, 2e-30, 3e-30]))).toEqual([0, 128, 255]);
  const vast = [-1.7e308, 0, 1.7e308];
  expect(greys(tileOf(vast, { values: Float64Array.from(vast) }))).toEqual([0, 128, 255]);
  expect([greys(tileOf([0, 0])), greys(tileOf([7, 7]))]).toEqual([
    [0, 0],
    [128, 128],
  ]);
});

test("a diverging map has zero in its middle", () => {
  expect(chooseColouring(tileOf([-1, 4]), [], "auto", "light")).toEqual({ map: "blueRed", low: -4, high: 4 });
  expect(chooseColouring(tileOf([0, 4]), [], "auto", "light").map).toBe("viridis");
  expect(colours(tileOf([-1, 0, 4]), "blueOrange")[1]).toEqual([20, 20, 24]);
  expect(colours(tileOf([0]), "blueOrange")).toEqual([[20, 20, 24]]);
});

test("what is not finite has a colour that no map comes near", () => {
  const special = Object.values(NON_FINITE).map(({ colour }) => colour);
  const odd = [Number.NaN, Infinity, -Infinity];
  expect(colours(tileOf(odd), "auto")).toEqual(special);
  expect(colours(tileOf([...odd, 1, 2]), "auto").slice(0, 3)).toEqual(special);
  const mapped = MAP_NAMES.flatMap((name) => [...lookupTable(name)].map(unpack));
  const distances = special.flatMap((own) =>
    mapped.map((other) => Math.hypot(...own.map((part, i) => part - other[i]))),
  );
  expect(Math.min(...distances)).toBeGreaterThan(100);
});

test("a network's scale spans the tensors of one source", () => {
  const peers = [tileOf([-3, 1]), tileOf([Number.NaN]), tileOf([99], { source: "activations" })];
  expect(chooseColouring(tileOf([0, 2]), peers, "magma", "light")).toEqual({
    map: "magma",
    low: -3,
    high: 2,
  });
});

test("a colour frame is shown as it is, from bytes or from shares", () => {
  const pixel = { width: 1, planes: 3 };
  expect(colours(tileOf([200, 100, 10], pixel), "magma")).toEqual([[200, 100, 10]]);
  expect(colours(tileOf([0.2, 0.4, 0.8], pixel), "auto")).toEqual([[51, 102, 204]]);
  expect(colours(tileOf([1, 0, 0], { ...pixel, dtype: "uint8" }), "auto")).toEqual([[1, 0, 0]]);
});
