import type { Blame, Step } from "../../../api/debug";

/** A stretch of a strip. A press on it goes to `first`. */
export interface Bin {
  begin: number;
  end: number;
  blame: Blame;
  first: number;
}

/** At most `most` bins of steps. None hides a bad step, and a press goes to the first of those. */
export function binSteps(steps: readonly Step[], most: number, rootStep: number | undefined): Bin[] {
  const count = Math.min(steps.length, most);
  return Array.from({ length: count }, (_, bin) => {
    const [begin, end] = [bin, bin + 1].map((edge) => Math.floor((edge * steps.length) / count));
    const bad = steps.slice(begin, end).find((step) => step.bad > 0);
    const blame = !bad ? "none" : bad.index === rootStep ? "origin" : "inherited";
    return { begin, end, blame, first: bad?.index ?? begin };
  });
}
