import { useMemo } from "react";
import { useRuns } from "../../state/runs";
import { NO_SEARCH } from "../../state/search";
import { useSettings } from "../../state/settings";
import { Dialog } from "../../ui/Dialog";
import { HeldBackNotice } from "../../ui/HeldBackNotice";
import { Placeholder } from "../../ui/Placeholder";
import type { ViewProps } from "../registry";
import { Card } from "./Card";
import { ChartControls } from "./ChartControls";
import { tagsOfRuns } from "./data/tags";
import { CardGrid } from "./grid/CardGrid";
import { findSections } from "./grid/sections";
import { NoScalars } from "./NoScalars";
import { useScalarSettings } from "./settings";
import { Toolbar } from "./Toolbar";
import "./scalars.css";

export function ScalarsView({ catalog }: ViewProps) {
  const runs = useRuns((state) => state.shown);
  const search = useScalarSettings((settings) => settings.tagSearch);
  const pinned = useScalarSettings((settings) => settings.pinned);
  const fullScreenTag = useScalarSettings((settings) => settings.fullScreenTag);
  const tags = useMemo(() => tagsOfRuns(catalog, runs), [catalog, runs]);
  const sections = useMemo(() => findSections(tags, pinned, search), [tags, pinned, search]);

  if (catalog.tags.length === 0) return <NoScalars roots={catalog.roots} />;
  return (
    <>
      <Toolbar />
      <HeldBackNotice />
      {tags.length === 0 && <NothingSelected anyRun={runs.length > 0} />}
      {tags.length > 0 && sections.length === 0 && <NoMatch />}
      {sections.length > 0 && <CardGrid catalog={catalog} sections={sections} />}
      {fullScreenTag !== null && catalog.tags.includes(fullScreenTag) && (
        <Dialog
          label={`${fullScreenTag} in full screen`}
          className="full-screen"
          onClose={() => useScalarSettings.setState({ fullScreenTag: null })}
        >
          <Card key={fullScreenTag} catalog={catalog} tag={fullScreenTag} isVisible isFullScreen />
          <div className="toolbar">
            <ChartControls />
          </div>
        </Dialog>
      )}
    </>
  );
}

function NothingSelected({ anyRun }: { anyRun: boolean }) {
  return (
    <Placeholder title={anyRun ? "The selected runs have no scalars" : "No run is selected"}>
      <p>Charts show the runs that are ticked in the run list and match its search.</p>
      <button
        type="button"
        className="outlined"
        onClick={() => useSettings.setState({ runRules: [], runSearch: NO_SEARCH })}
      >
        Reset the selection
      </button>
    </Placeholder>
  );
}

function NoMatch() {
  return (
    <Placeholder title="No tag of the selected runs matches the search">
      <button
        type="button"
        className="outlined"
        onClick={() => useScalarSettings.setState({ tagSearch: NO_SEARCH })}
      >
        Clear the search
      </button>
    </Placeholder>
  );
}
