import type { ComponentType } from "react";
import type { ListedProfile, Profile, ReadProgress } from "../../api/profile";
import { ErrorBoundary } from "../../ui/ErrorBoundary";
import { withCode } from "../../ui/Findings";
import { formatBytes } from "../../ui/format";
import { Placeholder } from "../../ui/Placeholder";
import { DiffTab } from "./analysis/DiffTab";
import { FlameTab } from "./analysis/FlameTab";
import { MemoryTab } from "./analysis/MemoryTab";
import { OpsTab } from "./analysis/OpsTab";
import { OverviewTab } from "./analysis/OverviewTab";
import { idsOf } from "./choice";
import { chooseTraces, type Tab, useProfileSettings } from "./settings";
import { Toolbar } from "./Toolbar";
import { TimelineTab } from "./timeline/TimelineTab";
import { useProfile } from "./useProfile";
import { useSelectedProfiles } from "./useSelectedProfiles";

export interface TabProps {
  profile: Profile;
  traceIds: readonly string[];
  listed: readonly ListedProfile[];
}

const PANES: Record<Tab, ComponentType<TabProps>> = {
  timeline: TimelineTab,
  overview: OverviewTab,
  ops: OpsTab,
  flame: FlameTab,
  memory: MemoryTab,
  diff: DiffTab,
};

function Progress({ progress }: { progress: ReadProgress | null }) {
  return (
    <Placeholder title="Reading the traces…" waiting>
      {progress && progress.bytes_total > 0 && (
        <p className="profile-progress">
          <progress aria-label="Share read" value={progress.bytes_done} max={progress.bytes_total} />
          {formatBytes(progress.bytes_done)} of {formatBytes(progress.bytes_total)}
        </p>
      )}
    </Placeholder>
  );
}

export function Workspace({ listed, traceIds }: Omit<TabProps, "profile">) {
  const { profile, progress, error, retry } = useProfile(traceIds, listed);
  const tab = useProfileSettings((settings) => settings.tab);
  const Pane = PANES[tab];
  const latest = useSelectedProfiles(listed, traceIds).favoured.at(-1);
  const isLatest = latest !== undefined && String(idsOf(latest)) === String(traceIds);
  return (
    <>
      <Toolbar listed={listed} traceIds={traceIds} profile={profile} />
      {profile && (
        <div className="profile-pane" role="tabpanel" aria-labelledby={`profile-tab-${tab}`}>
          <ErrorBoundary key={`${tab} ${traceIds}`}>
            <Pane profile={profile} traceIds={traceIds} listed={listed} />
          </ErrorBoundary>
        </div>
      )}
      {!profile && error === null && <Progress progress={progress} />}
      {error !== null && (
        <Placeholder title="The profile could not be opened">
          <p role="alert">{withCode(error)}</p>
          <p className="toolbar-group">
            <button type="button" className="outlined" onClick={retry}>
              Try again
            </button>
            {!isLatest && (
              <button type="button" className="link" onClick={() => chooseTraces([])}>
                Open the latest profile
              </button>
            )}
          </p>
        </Placeholder>
      )}
    </>
  );
}
