import { useState } from "react";
import { useRuns } from "../state/runs";
import { isBlank } from "../state/search";
import { withMatches } from "../state/selection";
import { useSettings } from "../state/settings";
import { formatCount, plural } from "./format";
import { RunList } from "./RunList";
import { SearchBox } from "./SearchBox";
import { Toggle } from "./Toggle";
import "./runs.css";

/** Shows or hides every run that the search lets through. */
export function showMatchingRuns(show: boolean): void {
  useSettings.setState(({ runRules, runSearch }) => ({ runRules: withMatches(runRules, runSearch, show) }));
}

export function RunPanel() {
  const search = useSettings((settings) => settings.runSearch);
  const matching = useRuns((runs) => runs.matching);
  const shown = useRuns((runs) => runs.shown);
  const [listsShownOnly, setListsShownOnly] = useState(false);
  const listed = listsShownOnly ? shown : matching;

  return (
    <>
      <div className="run-controls">
        <SearchBox
          label="Search runs"
          search={search}
          onChange={(runSearch) => useSettings.setState({ runSearch })}
        />
        <div className="run-count">
          <Toggle hint="List only the selected runs" pressed={listsShownOnly} onChange={setListsShownOnly}>
            {formatCount(shown.length)} of {plural(matching.length, "run")}
          </Toggle>
          <button type="button" onClick={() => showMatchingRuns(true)}>
            All
          </button>
          <button type="button" onClick={() => showMatchingRuns(false)}>
            None
          </button>
        </div>
      </div>
      {listed.length > 0 && <RunList runs={listed} />}
      {matching.length === 0 && (
        <p className="run-list-empty muted">
          {isBlank(search) ? "No runs yet." : "No run matches the search."}
        </p>
      )}
    </>
  );
}
