import { expect, test } from "vitest";
import type { DumpEntry } from "../../../api/debug";
import { jobOf } from "../../../testing/jobs";
import { likeliest, NO_CHOICE, resolve } from "./target";

function dumpOf(name: string, wall_time: number, worker: string | null = null): DumpEntry {
  const described = { path: name, revision: "r1", run: "a", step: "7", label: "", reason: "" };
  return { name, kind: "capture", wall_time, worker, ...described };
}

const DUMPS = [dumpOf("old", 1), dumpOf("new", 2), dumpOf("passing", 3, "gone")];
const TRIP = { step: "7", reason: "", dump: "new" };

test("the likeliest is a trip, a pause, the newest capture, and last a job that runs", () => {
  const running = jobOf("running");
  const paused = jobOf("paused", { state: "paused", cause: "viewer" });
  const stopped = jobOf("stopped", { state: "paused", cause: "break_on" });
  expect(likeliest([running, paused, stopped], DUMPS).job).toBe("a/stopped");
  const victim = { ...stopped, worker: "victim" };
  expect(likeliest([victim, stopped], DUMPS, new Set(["a/victim"])).job).toBe("a/stopped");
  expect(likeliest([running, paused], DUMPS).job).toBe("a/paused");
  expect(likeliest([running, { ...stopped, state: "killed" }], DUMPS).dump).toBe("new");
  expect(likeliest([running], []).job).toBe("a/running");
  expect(likeliest([], [])).toBe(NO_CHOICE);
});

test("a link to a paused worker's capture stands for the worker", () => {
  const job = jobOf("w", { state: "paused", dump: "paused" });
  const target = resolve({ dump: "paused", job: null }, [job], []);
  expect(target).toMatchObject({ choice: { dump: null, job: "a/w" }, job, dump: "paused" });
});

test("each pause is a new edition, and an old trip does not show between two of them", () => {
  const at = (debug: Parameters<typeof jobOf>[1]) =>
    resolve({ dump: null, job: "a/w" }, [jobOf("w", { tripped: TRIP, ...debug })], DUMPS);
  const [first, second] = [1, 2].map((pause) => at({ state: "paused", dump: "paused", pause }));
  expect(first.edition).not.toBe(second.edition);
  expect(at({ state: "pausing" }).dump).toBeNull();
  expect(at({ state: "running" }).dump).toBe("new");
});
