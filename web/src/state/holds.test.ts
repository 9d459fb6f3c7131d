import { expect, test } from "vitest";
import type { Job } from "../api/debugControl";
import { jobOf } from "../testing/jobs";
import { type Hold, hasLostBreakpoints, NO_HOLD, remainingHolds } from "./holds";

const STEERING: Hold = { ...NO_HOLD, isSteering: true };
const WATCHING: Hold = { ...NO_HOLD, breakpoints: [{ test: "non_finite" }] };

function after(hold: Hold, ...jobs: Job[]): Hold | undefined {
  return remainingHolds(new Map([["a/w", hold]]), jobs).get("a/w");
}

test("a command is held until its worker has taken it and runs freely", () => {
  expect(after(STEERING, jobOf("w", {}, { is_settled: false }))).toEqual(STEERING);
  expect(after(STEERING, jobOf("w", { pauses_at: "900" }))).toEqual(STEERING);
  expect(after(STEERING, jobOf("w", { state: "paused" }))).toEqual(STEERING);
  expect(after(STEERING, jobOf("w", {}, { is_settled: true }))).toBeUndefined();
});

test("a breakpoint is held until its worker ends, even while a new server has yet to find it", () => {
  expect(after(WATCHING, jobOf("w"))).toEqual(WATCHING);
  expect(after(WATCHING)).toEqual(WATCHING);
  expect(after(WATCHING, jobOf("w", { state: "paused" }, { state: "killed" }))).toBeUndefined();
});

test("removing a breakpoint does not end the pause that it caused", () => {
  const stopped = jobOf("w", { state: "paused", cause: "breakpoint" });
  const removed = { ...NO_HOLD, ...after(WATCHING, stopped), breakpoints: [] };
  expect(after(removed, stopped)).toEqual(STEERING);
});

test("breakpoints count as lost only once the worker has answered without them", () => {
  const listing = (viewer: string | null) => jobOf("w", { breakpoints: [{ test: "non_finite", viewer }] });
  const jobs = [listing("me"), listing(null), jobOf("w", {}, { is_settled: false })];
  expect(jobs.map((job) => hasLostBreakpoints(job, WATCHING, "me"))).toEqual([false, true, false]);
});
