import type { Finding } from "../../api/findings";
import { Icon } from "../../ui/Icon";
import { reload } from "./data/store";
import { setSettings, useGraphSettings } from "./settings";

/** Puts the gravest warning in sight. Mere infos wait in the list. */
export function FindingNotice({ findings }: { findings: readonly Finding[] }) {
  const isListed = useGraphSettings((settings) => settings.table === "findings");
  const gravest = ["error", "warning"]
    .flatMap((wanted) => findings.filter(({ severity }) => severity === wanted))
    .at(0);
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
