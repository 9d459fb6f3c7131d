import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { cancelPaint, requestPaint } from "./paintQueue";

let frames: (() => void)[];
let clockMs: number;
let painted: string[];

beforeEach(() => {
  [frames, clockMs, painted] = [[], 0, []];
  vi.stubGlobal("requestAnimationFrame", (callback: () => void) => frames.push(callback));
  vi.stubGlobal("performance", { now: () => clockMs });
});
afterEach(() => void vi.unstubAllGlobals());

/** Each slice takes longer than a frame. */
function* slowPainting(name: string, slices: number) {
  for (let slice = 0; slice < slices; slice++) {
    clockMs += 20;
    yield;
  }
  painted.push(name);
}

function runFrames(count = Infinity) {
  for (let frame = 0; frame < count && frames.length > 0; frame++) frames.shift()?.();
}

test("a painting that has begun is finished, and of those that wait only the newest is painted", () => {
  const chart = {};
  requestPaint(chart, slowPainting("first", 3));
  runFrames(1);
  expect(painted).toEqual([]);
  requestPaint(chart, slowPainting("second", 1));
  requestPaint({}, slowPainting("other", 1));
  requestPaint(chart, slowPainting("third", 1));
  runFrames();
  expect(painted).toEqual(["first", "third", "other"]);
});

test("a chart that goes takes its painting with it", () => {
  const chart = {};
  requestPaint(chart, slowPainting("gone", 3));
  requestPaint({}, slowPainting("other", 1));
  runFrames(1);
  cancelPaint(chart);
  runFrames();
  expect(painted).toEqual(["other"]);
});
