import type { Condition } from "../../../api/debugControl";
import { parseNumber } from "../../../state/urlFields";

/** A breakpoint as it is being typed. */
export interface Draft extends Required<Pick<Condition, "test" | "name" | "among">> {
  above: string;
  below: string;
}

export const EMPTY_DRAFT: Draft = { test: "non_finite", name: "", among: "results", above: "", below: "" };

function toBound(text: string): number | undefined {
  const bound = parseNumber(text);
  if (bound === undefined && text.trim() !== "")
    throw new Error(`"${text}" is not a finite number. Write a bound as 100 or 1e-6.`);
  return bound;
}

/** Leaves out the fields that the test has no use for. The server judges the regex. */
export function toCondition({ test, name, among, above, below }: Draft): Condition {
  if (test === "non_finite") return { test, name, among };
  const bounds = { above: toBound(above), below: toBound(below) };
  if (bounds.above === undefined && bounds.below === undefined)
    throw new Error("Give a bound: above, below or both.");
  return { test, name, among: test === "scalar" ? "results" : among, ...bounds };
}
