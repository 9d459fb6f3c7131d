import { expect, test } from "vitest";
import { jobOf } from "../../../testing/jobs";
import { workersIn } from "./scope";

const RUNS = ["a/rank-0/train", "a/rank-1/train", "b/rank-0", "chief-0", "worker-0", "evaluator-0"];
const JOBS = [
  ...RUNS.map((run) => jobOf("w", {}, { run })),
  jobOf("w", {}, { run: "a/rank-2", state: "killed" }),
];

test("a command goes to the living ranks of one training, to one worker, or to all", () => {
  const runs = (scope: Parameters<typeof workersIn>[0], shown: number) =>
    workersIn(scope, JOBS[shown], JOBS).map(({ run }) => run);
  expect(runs("run", 0)).toEqual(["a/rank-0/train", "a/rank-1/train"]);
  expect(runs("run", 3)).toEqual(["chief-0", "worker-0"]);
  expect(runs("worker", 1)).toEqual(["a/rank-1/train"]);
  expect(runs("all", 0)).toEqual(RUNS);
});
