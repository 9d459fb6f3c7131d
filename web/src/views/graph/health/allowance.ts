// The allowance is the Debug view's, so that both views blame the same ops.

import type { Allowance } from "../../../api/debug";
import { useDebugSettings } from "../../debug/settings";

/** Null where the capture's own holds. */
export function currentAllowance(): Allowance | null {
  const { allowedOps: ops, allowsNegativeInfinity: negative } = useDebugSettings.getState();
  return ops === null && negative === null ? null : { ops: ops ?? "", negative_infinity: negative ?? false };
}

/** Gives a function that ends the subscription. */
export function onAllowanceChange(listener: () => void): () => void {
  return useDebugSettings.subscribe(listener);
}
