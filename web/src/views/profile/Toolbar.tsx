import { type KeyboardEvent, useState } from "react";
import { type ListedProfile, type Profile, profileUrl } from "../../api/profile";
import { withCode } from "../../ui/Findings";
import { formatCount } from "../../ui/format";
import { HelpButton } from "../../ui/HelpButton";
import { Icon } from "../../ui/Icon";
import { NarrowedNotice } from "../../ui/NarrowedNotice";
import { AboutDrawer } from "./AboutDrawer";
import { HELP_TOPICS } from "./helpTopics";
import { Picker } from "./Picker";
import { RecordButton } from "./RecordButton";
import { setSettings, TABS, type Tab, useProfileSettings } from "./settings";
import { useSelectedProfiles } from "./useSelectedProfiles";

const TITLES: Record<Tab, string> = {
  timeline: "Timeline",
  overview: "Overview",
  ops: "Ops",
  flame: "Flame graph",
  memory: "Memory",
  diff: "Difference",
};

function Tabs() {
  const current = useProfileSettings((settings) => settings.tab);
  function onKeyDown(event: KeyboardEvent) {
    const offset = { ArrowLeft: TABS.length - 1, ArrowRight: 1 }[event.key];
    if (offset === undefined) return;
    const tab = TABS[(TABS.indexOf(current) + offset) % TABS.length];
    setSettings({ tab });
    document.getElementById(`profile-tab-${tab}`)?.focus();
  }
  return (
    <div className="profile-tabs" role="tablist" aria-label="Views of the profile" onKeyDown={onKeyDown}>
      {TABS.map((tab) => (
        <button
          type="button"
          role="tab"
          key={tab}
          id={`profile-tab-${tab}`}
          aria-selected={tab === current}
          tabIndex={tab === current ? 0 : -1}
          onClick={() => setSettings({ tab })}
        >
          {TITLES[tab]}
        </button>
      ))}
    </div>
  );
}

interface Props {
  listed: readonly ListedProfile[];
  traceIds: readonly string[];
  profile: Profile | null;
}

export function Toolbar({ listed, traceIds, profile }: Props) {
  const [showsAbout, setShowsAbout] = useState(false);
  const narrowed = useSelectedProfiles(listed, traceIds);
  const findings = profile?.findings ?? [];
  const grave = findings.filter(({ severity }) => severity !== "info");
  return (
    <>
      <NarrowedNotice narrowed={narrowed} subject="profiles" />
      <div className="toolbar profile-toolbar">
        <Picker listed={narrowed.listed} traceIds={traceIds} />
        <Tabs />
        <div className="toolbar-group">
          <RecordButton />
          <button type="button" disabled={!profile} onClick={() => setShowsAbout(true)}>
            About {findings.length > 0 && <span className="badge">{formatCount(findings.length)}</span>}
          </button>
          {profile && (
            <a
              className="profile-export"
              href={profileUrl("/export", traceIds)}
              download
              title="Download these traces, merged and aligned, as Chrome JSON for Perfetto"
            >
              <Icon name="download" /> Export
            </a>
          )}
          <HelpButton topics={HELP_TOPICS} />
        </div>
      </div>
      {grave.length > 0 && (
        <p className="profile-notice" role="status">
          <Icon name="warning" />
          <span>{withCode(grave[0].message)}</span>
          <button type="button" className="link" onClick={() => setShowsAbout(true)}>
            {grave.length > 1 ? `And ${grave.length - 1} more` : "What to do"}
          </button>
        </p>
      )}
      {showsAbout && profile && (
        <AboutDrawer profile={profile} listed={listed} onClose={() => setShowsAbout(false)} />
      )}
    </>
  );
}
