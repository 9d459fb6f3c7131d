import { expect, test } from "vitest";
import { frameOf } from "../../../testing/tiles";
import { achievedRate, frameAt, type Moment, withFrame } from "./history";

const moment = (workerKey: string, step: number, parts = {}): Moment => ({
  workerKey,
  frame: frameOf(step, parts),
  time: 100 * step,
});
const gather = (moments: Moment[], limits = { bytes: 100, frames: 50 }) =>
  moments.reduce<Moment[]>((history, each) => withFrame(history, each, limits), []);
const ids = (history: Moment[]) => history.map(({ frame }) => frame.id);

test("the oldest frames go first, by bytes or by number, but never the last", () => {
  const heavy = (bytes: number) => [1, 2, 3].map((step) => moment("a", step, { bytes }));
  expect(ids(gather(heavy(40)))).toEqual(["f2", "f3"]);
  expect(ids(gather(heavy(400)))).toEqual(["f3"]);
  expect(ids(gather(heavy(1), { bytes: 100, frames: 2 }))).toEqual(["f2", "f3"]);
});

test("a redrawn step replaces its frame, unless the trainer has restarted", () => {
  const moments = [
    moment("a", 1),
    moment("b", 1),
    moment("a", 1, { id: "zoomed" }),
    moment("a", 1, { id: "new", session: "t" }),
  ];
  expect(ids(gather(moments))).toEqual(["zoomed", "f1", "new"]);
});

test("each worker shows what it showed at that time", () => {
  const history = gather([moment("a", 1), moment("b", 2), moment("a", 3), moment("b", 4)]);
  expect(["a", "b"].map((key) => frameAt(history, key, 300)?.step)).toEqual(["3", "2"]);
  expect(frameAt(history, "b", 100)?.step).toBe("2");
});

test("the rate holds between slow steps, and sinks when they stop", () => {
  expect(achievedRate(gather([1, 2, 3].map((step) => moment("a", step))), "a", 350)).toBe(10);
  const slow = gather([moment("a", 0), moment("a", 50)]);
  expect(achievedRate(slow, "a", 9000)).toBe(0.2);
  expect(achievedRate(slow, "a", 105_000)).toBe(0.01);
});
