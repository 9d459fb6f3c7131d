import type { Job } from "../../../api/debugControl";
import { openJob } from "../../../state/debugLink";
import { isAlive, isPaused } from "../../../state/holds";
import { keyOf } from "../../../state/workers";
import { formatCount } from "../../../ui/format";
import { isStoppedByTrip } from "../data/target";
import { useVictims } from "../data/victims";
import { Problem } from "../parts";

interface Props {
  job: Job | null;
  jobs: readonly Job[];
  labels: ReadonlyMap<string, string>;
  error: string | null;
}

/** What is wrong with the job that is shown, and which other one wants attention. */
export function Notices({ job, jobs, labels, error }: Props) {
  const victims = useVictims();
  if (error !== null)
    return <Problem>{`The server does not answer. This page keeps trying. (${error})`}</Problem>;
  const isCulprit = (job: Job) => isStoppedByTrip(job) && !victims.has(keyOf(job));
  const other = job && isCulprit(job) ? undefined : jobs.find(isCulprit);
  const pastTrip = job && !isPaused(job) && job.debug?.state !== "pausing" ? job.debug?.tripped : null;
  return (
    <>
      {job && isAlive(job) && <Problem>{job.debug?.problem}</Problem>}
      {other && (
        <p className="notice">
          <b>{labels.get(keyOf(other))}</b> has tripped, and waits. {other.debug?.reason}
          <button type="button" className="link" onClick={() => openJob(keyOf(other))}>
            Show it
          </button>
        </p>
      )}
      {pastTrip?.dump && (
        <p className="notice debug-past">
          This is the capture of its trip at step {formatCount(pastTrip.step)}.
        </p>
      )}
    </>
  );
}
