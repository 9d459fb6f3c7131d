import { useEffect, useState } from "react";
import { DEBUG_VIEW } from "../state/debugLink";
import { useRunFilter } from "../state/runFilter";
import { useServer } from "../state/server";
import { useSettings } from "../state/settings";
import { useViewLink } from "../state/viewLinks";
import { useAliases } from "../state/workspace";
import { useSaved } from "../state/workspaceSync";
import { Afterwards } from "../ui/Afterwards";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { HoldNotice } from "../ui/HoldNotice";
import { Placeholder } from "../ui/Placeholder";
import { RunPanel } from "../ui/RunPanel";
import { Sidebar } from "../ui/Sidebar";
import { OpeningView } from "../ui/saved/OpeningView";
import { SaveNotice } from "../ui/saved/SaveNotice";
import { VIEWS } from "../views/registry";
import { HeaderControls } from "./Header";
import "../ui/shell.css";

/** In a narrower frame the run list would squeeze the charts, so it starts closed. */
const ROOM_FOR_SIDEBAR_PX = 720;

export function App() {
  const catalog = useServer((server) => server.catalog);
  const catalogError = useServer((server) => server.catalogError);
  const isLoaded = useServer((server) => server.loading?.done === true);
  const findings = useServer((server) => server.findings);
  const chosenView = useSettings((settings) => settings.view);
  const isOpeningView = useViewLink((link) => link.isOpening);
  const awaitsFilter = useRunFilter((filter) => filter.isAwaited);
  const awaitsNotes = useSaved((saved) => saved.views === null && saved.fetchError === null);
  const [sidebarChoice, setSidebarChoice] = useState<boolean | null>(null);
  // Views word their titles with `displayName`, so a new alias draws them again.
  useAliases();

  const withData = catalog ? VIEWS.filter((view) => view.hasData(catalog)) : [];
  // During the first pass, the first view's data may be still to come.
  const fallback = (isLoaded ? withData.at(0) : undefined) ?? VIEWS[0];
  const chosen = VIEWS.find((view) => view.id === chosenView);
  const view = chosen ?? fallback;
  const isWaiting = view.awaitsSelection && (awaitsFilter || awaitsNotes);
  const tabs = VIEWS.filter(
    (tab) =>
      withData.includes(tab) || tab === chosen || findings.some(({ code }) => code === tab.lackFinding),
  );
  const hasRuns = (catalog?.runs.length ?? 0) > 0;
  const sidebarOpen =
    view.comparesRuns && (sidebarChoice ?? (hasRuns && window.innerWidth >= ROOM_FOR_SIDEBAR_PX));

  const title = catalog?.title || "tensorglass";
  useEffect(() => {
    document.title = title;
  }, [title]);

  return (
    <div className="app">
      <header className="header">
        <Afterwards>
          <HeaderControls
            tabs={tabs}
            current={view}
            sidebarOpen={sidebarOpen}
            onToggleSidebar={() => setSidebarChoice(!sidebarOpen)}
          />
        </Afterwards>
      </header>
      {view.id !== DEBUG_VIEW && <HoldNotice />}
      <SaveNotice />
      <div className="app-body">
        {sidebarOpen && (
          <Sidebar label="Runs" listName="run list">
            <Afterwards>
              <RunPanel />
            </Afterwards>
          </Sidebar>
        )}
        <main>
          {catalog && isOpeningView && <OpeningView />}
          {catalog && !isOpeningView && isWaiting && <Placeholder title="Loading…" waiting />}
          {catalog && !isOpeningView && !isWaiting && (
            <ErrorBoundary key={view.id}>
              <view.component catalog={catalog} />
            </ErrorBoundary>
          )}
          {!catalog && catalogError === null && <Placeholder title="Loading…" waiting />}
          {!catalog && catalogError !== null && (
            <Placeholder title="The list of runs could not be fetched">
              <p role="alert">{catalogError}</p>
              <p>Check that tensorglass is still running. This page keeps trying.</p>
            </Placeholder>
          )}
        </main>
      </div>
    </div>
  );
}
