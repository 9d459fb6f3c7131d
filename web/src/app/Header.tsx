import { SnapshotButton } from "../snapshot/make/SnapshotButton";
import { isReadOnly } from "../state/access";
import { useServer } from "../state/server";
import { useSettings } from "../state/settings";
import { toggleTheme, useTheme } from "../state/theme";
import { FindingsButton } from "../ui/Findings";
import { Icon, IconButton } from "../ui/Icon";
import { lazyView } from "../ui/lazyView";
import { useOwnListOnShow } from "../ui/ownList";
import { ServerStatus } from "../ui/ServerStatus";
import { ViewsButton } from "../ui/saved/ViewsButton";
import type { View } from "../views/registry";

const StorageUsage = lazyView(() => import("../ui/StorageUsage"), null);

interface Props {
  tabs: readonly View[];
  current: View;
  sidebarOpen: boolean;
  onToggleSidebar(): void;
}

export function HeaderControls({ tabs, current, sidebarOpen, onToggleSidebar }: Props) {
  const source = useServer(({ catalog }) => catalog?.title || catalog?.roots.join(", "));
  const readsBuckets = useServer(({ catalog }) => catalog?.roots.some((root) => !root.startsWith("/")));
  const isDark = useTheme() === "dark";
  const ownList = useOwnListOnShow();
  const list = ownList ?? { label: "Run list", isOpen: sidebarOpen, toggle: onToggleSidebar };
  return (
    <>
      <IconButton
        icon="sidebar"
        label={list.label}
        disabled={!current.comparesRuns && !ownList}
        aria-expanded={list.isOpen}
        onClick={list.toggle}
      />
      <h1 className="wordmark">tensorglass</h1>
      <nav aria-label="Views">
        {tabs.map((tab) => (
          <button
            type="button"
            key={tab.id}
            aria-current={tab === current ? "page" : undefined}
            onClick={() => useSettings.setState({ view: tab.id })}
          >
            {tab.title}
          </button>
        ))}
      </nav>
      <div className="header-tools">
        <span className="header-source clip-start" title={source}>
          <bdi>{source}</bdi>
        </span>
        {isReadOnly && (
          <span
            className="status"
            title="Controlling a job, recording a profile and saving take the owner's token"
          >
            <Icon name="eye" /> Read-only
          </span>
        )}
        {readsBuckets && <StorageUsage />}
        <ServerStatus />
        <ViewsButton />
        <SnapshotButton />
        <FindingsButton />
        <IconButton
          icon={isDark ? "sun" : "moon"}
          label={isDark ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
      </div>
    </>
  );
}
