import type { Finding } from "../../api/findings";
import { Icon } from "../../ui/Icon";
import { reload } from "./data/store";
import { type ColourMode, setSettings, useGraphSettings } from "./settings";

const MODES_NEEDING_A_TRACE: readonly ColourMode[] = ["time", "memory", "status"];

/** Puts the gravest warning in sight. Infos wait in the list, but for the one that explains a blank colouring. */
export function FindingNotice({ findings }: { findings: readonly Finding[] }) {
  const isListed = useGraphSettings((settings) => settings.table === "findings");
  const needsTrace = useGraphSettings((settings) => MODES_NEEDING_A_TRACE.includes(settings.colourMode));
  const gravest =
    findings.find(({ severity }) => severity === "error") ??
    findings.find(({ code }) => needsTrace && code === "no-trace") ??
    findings.find(({ severity }) => severity === "warning");
  if (!gravest || isListed) return null;
  return (
    <div className={`graph-notice ${gravest.severity}`}>
      <Icon name="warning" />
      <p title={gravest.message}>{gravest.message}</p>
      <button type="button" className="link" onClick={() => setSettings({ table: "findings" })}>
        Show the fix
      </button>
    </div>
  );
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
