import { expect, test } from "vitest";
import { lineOf, noise, sceneOf } from "../../../testing/samples";
import { findEdgeMarks } from "./marks";
import { findSpikes } from "./spikes";

test("every value off the scale is marked by its kind", () => {
  const scene = sceneOf([lineOf([...noise(40), 1e300, -50, Number.NaN, Infinity, -Infinity])]);
  expect(findEdgeMarks(scene, scene.lines).map(({ kind }) => kind)).toEqual([
    "above",
    "below",
    "nan",
    "+inf",
    "-inf",
  ]);
});

test("zero is marked below a log scale", () => {
  const scene = sceneOf([lineOf([1, 0, 10])], { logY: true });
  expect(findEdgeMarks(scene, scene.lines)).toMatchObject([{ kind: "below", x: scene.xScale.pixel(1) }]);
});

test("a spike is told from noise, a step and a steep start", () => {
  const pixels = noise(100).map((value) => value * 30);
  expect(findSpikes(Float64Array.from(pixels))).toEqual([]);
  expect(findSpikes(Float64Array.from(pixels.with(40, 100).with(99, -60)))).toEqual([40, 99]);
  expect(findSpikes(Float64Array.of(200, 0, 0, 0, 0))).toEqual([]);
  expect(findSpikes(Float64Array.of(0, 0, 0, 90, 90, 90))).toEqual([]);
});
