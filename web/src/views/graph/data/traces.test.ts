import { expect, test } from "vitest";
import type { Trace } from "../../../api/graph";
import { LATEST, stepOptions, tracesOfStep, tracesOfWorker } from "./traces";

const task = (job: string) => `/job:${job}/replica:0/task:0`;

function trace(job: string, step: number): Trace {
  return { id: `${job} ${step}`, run: job, tag: `step_${step}`, step, worker: task(job) };
}

const TRACES = [trace("chief", 1), trace("chief", 2), trace("worker", 1)];
const ids = (traces: readonly Trace[]) => traces.map(({ id }) => id);

test("a step is the latest of each worker, all of them, or those with one tag", () => {
  expect(ids(tracesOfStep(TRACES, LATEST))).toEqual(["chief 2", "worker 1"]);
  expect(ids(tracesOfStep(TRACES, "average"))).toEqual(ids(TRACES));
  expect(ids(tracesOfStep(TRACES, "tag:step_1"))).toEqual(["chief 1", "worker 1"]);
  expect(tracesOfStep(TRACES, "tag:gone")).toEqual([]);
});

test("a worker that is not there means all of them", () => {
  expect(ids(tracesOfWorker(TRACES, task("worker")))).toEqual(["worker 1"]);
  expect(tracesOfWorker(TRACES, task("gone"))).toEqual(TRACES);
});

test("a step that only some workers traced names them", () => {
  expect(stepOptions(TRACES).map(({ label }) => label)).toEqual([
    "Latest of each",
    "Average of all 3",
    "step_1",
    "step_2 (chief/0)",
  ]);
});

test("an average of very many steps takes the latest, and says so", () => {
  const many = Array.from({ length: 250 }, (_, step) => trace("chief", step));
  expect(tracesOfStep(many, "average")).toEqual(many.slice(150));
  expect(stepOptions(many)[1].label).toBe("Average of the latest 100");
});
