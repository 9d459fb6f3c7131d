import { expect, test } from "vitest";
import { lineOf, noise, sceneOf } from "../../../testing/samples";
import { findEdgeMarks, findRestartMarks } from "./marks";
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
  expect(findSpikes(Float64Array.of(0, 200))).toEqual([]);
  expect(findSpikes(Float64Array.of(0, 40, 100))).toEqual([]);
});

/** On a chart of about three steps to the pixel. */
function restartMarks(steps: number[], superseding: number[]): string[] {
  const restarts = steps.map((x) => ({
    step: BigInt(x),
    wallTime: x,
    x,
    supersedes: superseding.includes(x),
  }));
  const scene = sceneOf([{ ...lineOf(noise(1001)), restarts }]);
  return findRestartMarks(scene).map(({ kind, x }) => `${kind} ${Math.round(scene.xScale.value(x))}`);
}

test("only a restart that superseded points gets a flag", () => {
  expect(restartMarks([100, 500, 900], [500])).toEqual(["tick 100", "flag 500", "tick 900"]);
});

test("dense restarts are thinned, and a tick never displaces a flag", () => {
  expect(restartMarks([100, 105, 110, 120], [110])).toEqual(["tick 100", "flag 110", "tick 120"]);
  expect(restartMarks([100, 150, 155, 250], [100, 150, 155, 250])).toEqual([
    "flag 100",
    "tick 150",
    "flag 250",
  ]);
});
