import { create } from "zustand";
import type { Run } from "../api/catalog";
import { findFamilies } from "./families";
import { dealHues, storeDeal, storedDeal } from "./hues";
import { type RunStyles, styleRuns } from "./runStyles";
import { matcher } from "./search";
import { type Selection, select } from "./selection";
import { hasAllRuns, useServer } from "./server";
import { useSettings } from "./settings";
import { useTheme } from "./theme";

interface RunsState extends Selection {
  /** The runs that the search lets through. `shown` are the selected ones among them. */
  matching: Run[];
  styles: RunStyles;
}

/** Recomputes only when an argument changes, so that an unrelated setting redraws nothing. */
function rememberLast<Args extends unknown[], Result>(compute: (...args: Args) => Result) {
  let last: { args: Args; result: Result } | undefined;
  return (...args: Args): Result => {
    if (!last?.args.every((arg, index) => arg === args[index])) last = { args, result: compute(...args) };
    return last.result;
  };
}

const NO_RUNS: Run[] = [];
let keptDeal = storedDeal();
addEventListener("pagehide", () => storeDeal(keptDeal));

const familiesOf = rememberLast((runs: Run[]) => findFamilies(runs.map((run) => run.name)));
const dealOf = rememberLast((runs: Run[], shown: Run[]) => dealHues(runs, shown, familiesOf(runs), keptDeal));
const stylesOf = rememberLast(styleRuns);
const selectionOf = rememberLast(select);
const matcherOf = rememberLast(matcher);
const matchingOf = rememberLast((runs: Run[], matches: (name: string) => boolean) =>
  runs.filter((run) => matches(run.name)),
);

function derive(): RunsState {
  const runs = useServer.getState().catalog?.runs ?? NO_RUNS;
  const { runSearch, runRules, runColours } = useSettings.getState();
  const families = familiesOf(runs);
  const matching = matchingOf(runs, matcherOf(runSearch));
  const selection = selectionOf(matching, runRules, families);
  const deal = dealOf(runs, selection.shown);
  // A deal among the runs that happened to be read first would make the colours a matter of chance.
  if (hasAllRuns()) keptDeal = deal;
  return {
    matching,
    ...selection,
    styles: stylesOf(families, deal.hues, runColours, useTheme.getState()),
  };
}

/** The one run list that serves all views. It is derived: change it through `useSettings`. */
export const useRuns = create<RunsState>(derive);

for (const source of [useServer, useSettings, useTheme]) source.subscribe(() => useRuns.setState(derive()));

/** The name of the run under the pointer or the keyboard's focus, which views bring to the front. */
export const useHighlightedRun = create<string | null>(() => null);

export function highlightRun(name: string | null): void {
  useHighlightedRun.setState(name, true);
}
