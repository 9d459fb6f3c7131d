import type { Job } from "../../../api/debugControl";
import { isAlive } from "../../../state/holds";
import type { Scope } from "../settings";

export function canControl(job: Job): boolean {
  return isAlive(job) && job.debug !== null && job.cannot_control === null;
}

/** The hooks give each rank of a training a run of its own, below the training's folder. */
function trainingOf({ run }: Job): string {
  return run.replace(/(^|\/)(rank|chief|master|worker)-\d+(\/.*)?$/, "") || ".";
}

/** The workers that a command goes to, when `job` is the one shown. */
export function workersIn(scope: Scope, job: Job, jobs: readonly Job[]): Job[] {
  if (scope === "worker") return [job].filter(canControl);
  return jobs.filter(
    (other) => canControl(other) && (scope === "all" || trainingOf(other) === trainingOf(job)),
  );
}
