import type { Job } from "../../api/debugControl";
import { useDebugLink } from "../../state/debugLink";
import { isAlive, isRestrained } from "../../state/holds";
import { CodeExamples, hookExamples } from "../../ui/CodeExamples";
import { Placeholder } from "../../ui/Placeholder";
import { NO_CHOICE } from "./data/target";
import { setAllowance, useAllowance } from "./settings";

/** Says how to get something to debug. */
export function NothingToDebug({ roots }: { roots: readonly string[] }) {
  const root = roots.at(0) ?? "logs";
  const folder = JSON.stringify(`${root}/my-run`);
  const dumps = {
    "TensorFlow's Debugger V2": `tf.debugging.experimental.enable_dump_debug_info(${folder}, "FULL_HEALTH")`,
  };
  return (
    <Placeholder title="Nothing to debug yet">
      <p>
        A trainer with one of these appears here, ready to pause and step. With <code>break_on="nan"</code> it
        saves the step that goes wrong, even if nobody is watching. With <code>debug=True</code> it waits at
        its first step.
      </p>
      <CodeExamples byLibrary={hookExamples(`${folder}, break_on="nan"`)} />
      <p>Dumps of tfdbg and of Debugger V2 under {root} appear here too.</p>
      <CodeExamples byLibrary={dumps} />
    </Placeholder>
  );
}

function ChooseAgain() {
  return (
    <button
      type="button"
      className="outlined"
      onClick={() => useDebugLink.setState({ ...NO_CHOICE, tensor: null })}
    >
      Show what there is
    </button>
  );
}

/** Says why a job has no tensors to show. */
export function NoCapture({ job }: { job: Job | null }) {
  if (!job) {
    return (
      <Placeholder title="This worker is not in the logs">
        <p>It appears here as soon as it takes a step.</p>
        <ChooseAgain />
      </Placeholder>
    );
  }
  if (!isAlive(job)) {
    return (
      <Placeholder title="This job has ended">
        <p>
          To keep the step that goes wrong next time, give its hook <code>break_on="nan"</code>.
        </p>
      </Placeholder>
    );
  }
  if (!job.debug || job.cannot_control) {
    return (
      <Placeholder title="This job cannot be paused">
        <p>{job.cannot_control ?? "Only trainers that use a Python hook or a Monitor have a debugger."}</p>
      </Placeholder>
    );
  }
  if (isRestrained(job)) return <Placeholder title="Waiting for the step to be captured…" waiting />;
  return (
    <Placeholder title="This job is running">
      <p>
        Pause it to see the tensors of a step, or add a breakpoint to have it stop by itself. If you close
        this tab, it goes on.
      </p>
      {job.debug.framework && (
        <p className="muted">{[job.debug.framework, job.debug.detail].filter(Boolean).join(", recorded ")}</p>
      )}
    </Placeholder>
  );
}

export function CannotOpen({ error, onRetry }: { error: string; onRetry(): void }) {
  const hasAllowance = useAllowance() !== null;
  return (
    <Placeholder title="This dump could not be opened">
      <p role="alert">{error}</p>
      <div className="debug-actions">
        <button type="button" className="outlined" onClick={onRetry}>
          Try again
        </button>
        {hasAllowance && (
          <button type="button" className="outlined" onClick={() => setAllowance(null)}>
            Reset the exclusions
          </button>
        )}
        <ChooseAgain />
      </div>
    </Placeholder>
  );
}
