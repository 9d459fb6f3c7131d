import { dumpReading } from "../../../api/debug";
import type { Command, Condition, Job } from "../../../api/debugControl";
import type { WorkerName } from "../../../api/live";
import { NO_HOLD } from "../../../state/holds";
import { control, useJobs } from "../../../state/jobs";
import { keyOf } from "../../../state/workers";
import { describeCondition, patternOf } from "../wording";

const MOST_KEPT = 8;

function holdOn(worker: WorkerName) {
  return useJobs.getState().holds.get(keyOf(worker)) ?? NO_HOLD;
}

/** A worker that goes on deletes its capture, so the panes first finish reading that. */
export async function command(workers: Job[], command: Command): Promise<void> {
  await dumpReading.wait();
  return control({ workers, command }, { isSteering: true });
}

/** Adds a breakpoint to each worker's own, or takes it from them. */
export async function setBreakpoint(workers: Job[], condition: Condition, isSet: boolean): Promise<void> {
  for (const worker of workers) {
    const others = holdOn(worker).breakpoints.filter(
      (other) => describeCondition(other) !== describeCondition(condition),
    );
    const breakpoints = isSet ? [...others, condition] : others;
    await control({ workers: [worker], breakpoints }, { breakpoints });
  }
}

/** Has a paused trainer put a node's values in its capture, at this step and the next ones. */
export function keepValues(worker: WorkerName, node: string): Promise<void> {
  const kept = [...holdOn(worker).kept.filter((other) => other !== node), node].slice(-MOST_KEPT);
  return control({ workers: [worker], keep: patternOf(kept) }, { kept });
}
