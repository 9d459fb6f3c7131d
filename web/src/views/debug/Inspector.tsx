import { memo, useState } from "react";
import type { WorkerName } from "../../api/live";
import { isPaused, isRestrained } from "../../state/holds";
import { Placeholder } from "../../ui/Placeholder";
import { CannotOpen, NoCapture } from "./Absences";
import { Banner } from "./cause/Banner";
import { Timeline } from "./cause/Timeline";
import type { Inspection } from "./data/inspection";
import type { Target } from "./data/target";
import { useInspection } from "./data/useInspection";
import { Problem } from "./parts";
import { SourcePane } from "./source/SourcePane";
import { Details } from "./tensors/Details";
import { TensorList } from "./tensors/TensorList";
import { ValuePane } from "./values/ValuePane";

export function Inspector({ target }: { target: Target }) {
  const { value: latest, error, retry } = useInspection(target);
  const { job, dump } = target;
  // Between two pauses the last step stays up, so that stepping does not flash.
  const isOnItsWay = job !== null && (isRestrained(job) || job.is_settled === false);
  // Once taken down it cannot come back, since its capture is gone.
  const [takenDown, setTakenDown] = useState<Inspection | null>(null);
  if (dump === null && !isOnItsWay && takenDown !== latest) setTakenDown(latest);
  const inspection = latest === takenDown ? null : latest;
  if (dump === null && !(isOnItsWay && inspection)) return <NoCapture job={job} />;
  if (!inspection) {
    if (error !== null) return <CannotOpen error={error} onRetry={retry} />;
    return <Placeholder title="Reading the dump…" waiting />;
  }
  const isOutdated = inspection.subject.dump !== dump;
  const holder = job && isPaused(job) ? job : null;
  return (
    <div className="debug-inspector" aria-busy={isOutdated} data-step={inspection.tensor?.step}>
      <Problem>{error}</Problem>
      <Panes inspection={inspection} run={holder?.run} worker={holder?.worker} />
    </div>
  );
}

/** `run` and `worker` name the trainer that is paused at this step. */
const Panes = memo(function Panes({
  inspection,
  run,
  worker,
}: { inspection: Inspection } & Partial<WorkerName>) {
  const { tensor } = inspection;
  const holder = run === undefined || worker === undefined ? null : { run, worker };
  return (
    <>
      <Banner inspection={inspection} />
      {tensor && (
        <>
          <Timeline inspection={inspection} tensor={tensor} />
          <div className="debug-panes">
            <TensorList inspection={inspection} tensor={tensor} />
            <Details inspection={inspection} tensor={tensor} />
            <ValuePane inspection={inspection} tensor={tensor} holder={holder} />
            <SourcePane inspection={inspection} tensor={tensor} />
          </div>
        </>
      )}
    </>
  );
});
