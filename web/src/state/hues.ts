// Decides which entry of the palette each model gets. A model is a train run with its eval runs.

import type { Run } from "../api/catalog";
import type { Families } from "./families";
import { PALETTE } from "./palette";

/** Indices into the palette, by run name. */
export type Hues = ReadonlyMap<string, number>;

export interface Deal {
  hues: Hues;
  /** The leaders of the models on show. */
  shown: ReadonlySet<string>;
}

/** Counts the models that have each hue. */
class Tally {
  readonly counts = PALETTE.map(() => 0);

  /** Of equally rare hues, the first, which is the most distinct. */
  takeRarest(): number {
    const hue = this.counts.indexOf(Math.min(...this.counts));
    this.counts[hue]++;
    return hue;
  }
}

/**
 * New models get hues in the order that they started. A model keeps the hue of the last deal unless it is
 * shown with another of that hue while the palette has room; then the later one to be shown gives way.
 */
export function dealHues(
  runs: readonly Run[],
  shownRuns: readonly Run[],
  families: Families,
  last: Deal,
): Deal {
  const leaderOf = (run: Run) => families.get(run.name)?.leader ?? run.name;
  const startOf = (run: Run) => run.start_time ?? Number.MAX_VALUE;
  const leaders = [...new Set(runs.toSorted((a, b) => startOf(a) - startOf(b)).map(leaderOf))];

  const hueOfLeader = new Map<string, number>();
  for (const run of runs) {
    // An eval run that was found before its train run passes its hue on.
    const known = last.hues.get(leaderOf(run)) ?? last.hues.get(run.name);
    if (known !== undefined) hueOfLeader.set(leaderOf(run), known);
  }
  fillIn(hueOfLeader, leaders, () => Infinity);

  const shown = new Set(shownRuns.map(leaderOf));
  const byClaim = leaders
    .filter((leader) => shown.has(leader))
    .sort((a, b) => Number(last.shown.has(b)) - Number(last.shown.has(a)));
  // Newcomers use up the palette before they repeat it, or the top of a legend could be all one hue.
  const mostAlike = (place: number) =>
    Math.ceil((last.shown.has(byClaim[place]) ? shown.size : place + 1) / PALETTE.length);
  fillIn(hueOfLeader, byClaim, mostAlike);

  return { hues: new Map(runs.map((run) => [run.name, hueOfLeader.get(leaderOf(run)) ?? 0])), shown };
}

/** Gives the rarest hue to each leader that has none, or has one that `mostAlike` before it have too. */
function fillIn(
  hueOfLeader: Map<string, number>,
  leaders: readonly string[],
  mostAlike: (place: number) => number,
): void {
  const tally = new Tally();
  const waiting: string[] = [];
  for (const [place, leader] of leaders.entries()) {
    const hue = hueOfLeader.get(leader);
    if (hue !== undefined && tally.counts[hue] < mostAlike(place)) tally.counts[hue]++;
    else waiting.push(leader);

    const endsRound = (place + 1) % PALETTE.length === 0 || place + 1 === leaders.length;
    if (endsRound) for (const next of waiting.splice(0)) hueOfLeader.set(next, tally.takeRarest());
  }
}

const STORAGE_KEY = "tensorglass-hues";

/** Hues depend on which runs have come and gone, so the tab carries them over a reload. */
export function storeDeal({ hues, shown }: Deal): void {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ hues: [...hues], shown: [...shown] }));
  } catch {
    // Storage is blocked or full. The next page deals afresh.
  }
}

export function storedDeal(): Deal {
  try {
    const stored: { hues?: [string, number][]; shown?: string[] } = JSON.parse(
      sessionStorage.getItem(STORAGE_KEY) ?? "{}",
    );
    const hues = stored.hues?.filter(([, hue]) => Number.isInteger(hue) && hue in PALETTE);
    return { hues: new Map(hues), shown: new Set(stored.shown) };
  } catch {
    return { hues: new Map(), shown: new Set() };
  }
}
