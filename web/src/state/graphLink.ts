// Leads from any view to the graph of a recorded step.

import { chooseStep } from "../views/graph/settings";
import { jumpTo } from "./jumps";

/** Shows the path through the tensor, or without one, that of the step's first bad value. */
export function openStepGraph(dump: string, stepIndex: number, tensorId?: number): void {
  chooseStep({ dump, index: stepIndex }, tensorId);
  jumpTo("graphs");
}
