import type { Allowance } from "../../api/debug";
import { useDebugLink } from "../../state/debugLink";
import { choiceField, flagField, parseFlag, singleField } from "../../state/urlFields";
import { createUrlStore } from "../../state/urlStore";

export const DISPLAYS = ["numbers", "heat", "histogram"] as const;
export type Display = (typeof DISPLAYS)[number];

export type Scope = "worker" | "run" | "all";

const textField = (key: string) => singleField([key], "", String);

export const useDebugSettings = createUrlStore({
  /** With both null, the capture's own allowance holds. */
  allowedOps: singleField<string | null>(["allow"], null, String),
  allowsNegativeInfinity: singleField<boolean | null>(["allowNegInf"], null, parseFlag),
  nameFilter: textField("opName"),
  typeFilter: textField("opType"),
  onlyBad: flagField(["badOnly"], false),
  allSteps: flagField(["allSteps"], false),
  slice: textField("part"),
  /** "auto" shows a few values as numbers, and many as a heat map. */
  display: choiceField<Display | "auto">("show", DISPLAYS, "auto"),
  /** The workers that commands and new breakpoints go to. The ranks of a training wait for one another. */
  scope: choiceField<Scope>("steer", ["worker", "run", "all"], "run"),
});

export const setSettings = useDebugSettings.setState;

export function useAllowance(): Allowance | null {
  const ops = useDebugSettings((settings) => settings.allowedOps);
  const negative = useDebugSettings((settings) => settings.allowsNegativeInfinity);
  return ops === null && negative === null ? null : { ops: ops ?? "", negative_infinity: negative ?? false };
}

/** The root cause may change with it, so the selection goes back to that. */
export function setAllowance(allowance: Allowance | null): void {
  setSettings({
    allowedOps: allowance?.ops ?? null,
    allowsNegativeInfinity: allowance?.negative_infinity ?? null,
  });
  useDebugLink.setState({ tensor: null });
}

export function pickTensor(id: number): void {
  useDebugLink.setState({ tensor: id });
}
