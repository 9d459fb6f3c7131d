import { create } from "zustand";
import type { Run } from "../api/catalog";
import { findFamilies } from "./families";
import { HueDealer, type RunStyles, styleRuns } from "./runStyles";
import { matcher } from "./search";
import { type Selection, select } from "./selection";
import { useServer } from "./server";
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
const dealer = new HueDealer();
const familiesOf = rememberLast((runs: Run[]) => findFamilies(runs.map((run) => run.name)));
const huesOf = rememberLast((runs: Run[]) => dealer.deal(runs, familiesOf(runs)));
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
  return {
    matching,
    ...selectionOf(matching, runRules, families),
    styles: stylesOf(families, huesOf(runs), runColours, useTheme.getState()),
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
