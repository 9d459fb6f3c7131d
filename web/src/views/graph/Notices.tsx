import { Icon } from "../../ui/Icon";
import { groupDigits } from "../../ui/wording";
import type { Graph } from "./data/graph";
import { reload, useGraphData } from "./data/store";
import { type ColourMode, setSettings, useColourMode, useGraphSettings } from "./settings";

/** Puts the gravest warning in sight. Mere infos wait in the list. */
export function FindingNotice() {
  const findings = useGraphData((data) => data.findings) ?? [];
  const isListed = useGraphSettings((settings) => settings.table === "findings");
  const gravest =
    findings.find(({ severity }) => severity === "error") ??
    findings.find(({ severity }) => severity === "warning");
  if (!gravest || isListed) return null;
  return (
    <div className={`graph-notice ${gravest.severity}`}>
      <Icon name="warning" />
      <p title={groupDigits(gravest.message)}>{groupDigits(gravest.message)}</p>
      <button type="button" className="link" onClick={() => setSettings({ table: "findings" })}>
        Show the fix
      </button>
    </div>
  );
}

const MODES_NEEDING_A_TRACE: readonly ColourMode[] = ["time", "memory", "status"];

const HOW_TO_TRACE: Record<Exclude<Graph["dialect"], "recorded">, string> = {
  tensorflow:
    "To trace a step, add tensorglass.estimator.Hook(logdir) to the hooks. With a bare session, log the RunMetadata of a run with RunOptions(trace_level=FULL_TRACE).",
  keras:
    "A Keras model is logged as its layers alone, with no record of how they ran. To profile its steps, fit it with tensorglass.keras.Callback(logdir).",
  pytorch:
    "To measure each module, call tensorglass.torch.watch(model, logdir). add_graph logs the ops alone, with no record of how they ran.",
};

/** Says why a colouring is blank. */
export function NoTraceNotice({ graph }: { graph: Graph }) {
  const needsTrace = MODES_NEEDING_A_TRACE.includes(useColourMode(graph.dialect === "recorded"));
  if (!needsTrace || graph.traces.length > 0 || graph.dialect === "recorded") return null;
  return <p className="graph-notice info">{HOW_TO_TRACE[graph.dialect]}</p>;
}

/** For a failure that leaves the last good picture on the screen. */
export function FailureNotice({ message }: { message: string }) {
  return (
    <div className="graph-notice error">
      <Icon name="warning" />
      <p role="alert">What is shown is out of date: {message}</p>
      <button type="button" className="link" onClick={reload}>
        Try again
      </button>
    </div>
  );
}
