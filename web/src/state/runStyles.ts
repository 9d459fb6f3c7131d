import type { Run } from "../api/catalog";
import type { Families } from "./families";
import { type ColourChoice, PALETTE, resolveColour, type Theme } from "./palette";

/** How a run looks, in every view. */
export interface RunStyle {
  colour: string;
  dash: number[];
  /** An SVG path about the origin. Dashes vanish in a noisy line, so eval runs carry markers as well. */
  marker: string | null;
}

export type RunStyles = ReadonlyMap<string, RunStyle>;

/** Indexed by a run's variant in its family. */
const VARIANTS: readonly Omit<RunStyle, "colour">[] = [
  { dash: [], marker: null },
  { dash: [5, 3], marker: "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0z" },
  { dash: [2, 2], marker: "M-2.7-2.7h5.4v5.4h-5.4z" },
  { dash: [7, 2, 2, 2], marker: "M0-3.8l3.8 3.8-3.8 3.8-3.8-3.8z" },
  { dash: [10, 4], marker: "M0-3.8l3.5 6.3h-7z" },
];

/** Deals out the palette in the order that runs started, and never takes a hue back from a model. */
export class HueDealer {
  private readonly hueOfRun = new Map<string, number>();
  private dealt = 0;

  /** Gives each leader's index into the palette. */
  deal(runs: readonly Run[], families: Families): ReadonlyMap<string, number> {
    const leaderOf = (run: Run) => families.get(run.name)?.leader ?? run.name;
    const startOf = (run: Run) => run.start_time ?? Number.MAX_VALUE;

    const hueOfLeader = new Map<string, number>();
    for (const run of runs) {
      // An eval run that was found before its train run passes its hue on.
      const known = this.hueOfRun.get(leaderOf(run)) ?? this.hueOfRun.get(run.name);
      if (known !== undefined) hueOfLeader.set(leaderOf(run), known);
    }
    for (const run of runs.toSorted((a, b) => startOf(a) - startOf(b))) {
      const hue = hueOfLeader.get(leaderOf(run)) ?? this.dealt++ % PALETTE.length;
      hueOfLeader.set(leaderOf(run), hue);
      this.hueOfRun.set(run.name, hue);
    }
    return hueOfLeader;
  }
}

/** A colour chosen for a train run also goes to those of its eval runs that have none of their own. */
export function styleRuns(
  families: Families,
  hueOfLeader: ReadonlyMap<string, number>,
  chosen: ReadonlyMap<string, ColourChoice>,
  theme: Theme,
): RunStyles {
  const styles = new Map<string, RunStyle>();
  for (const [name, { leader, variant }] of families) {
    const choice = chosen.get(name) ?? chosen.get(leader) ?? hueOfLeader.get(leader) ?? 0;
    styles.set(name, { colour: resolveColour(choice, theme), ...VARIANTS[variant] });
  }
  return styles;
}
