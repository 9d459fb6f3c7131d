import { MODEL_ROLE } from "../../../api/graph";
import { groupBy } from "../../../state/collections";
import { signatureOfOp } from "./census";
import type { Outline } from "./outline";

export interface Lookalikes {
  signature: number;
  name: string;
  count: number;
}

/** The layers of each type, the commonest first. */
export function findLayerTypes({ graph }: Outline): Lookalikes[] {
  return [...groupBy(graph.nodes.op, (op) => op)]
    .map(([op, layers]) => ({ signature: signatureOfOp(op), name: graph.ops[op], count: layers.length }))
    .sort((a, b) => b.count - a.count);
}

/** The sets of the model's scopes that are built alike, the largest scopes first. */
export function findLikeScopes({ graph, census }: Outline): Lookalikes[] {
  const isBlock = (scope: number) => scope > 0 && census.hasBox(scope) && census.roleOf(scope) === MODEL_ROLE;
  const blocks = [...graph.scopes.name.keys()].filter(isBlock);
  return [...groupBy(blocks, (scope) => census.signatureOf(scope))]
    .filter(([, alike]) => alike.length > 1 && !census.wrapsVariable(alike[0]))
    .sort(([, a], [, b]) => census.sizeOf(b[0]) - census.sizeOf(a[0]) || b.length - a.length)
    .map(([signature, alike]) => {
      const name = graph.scopes.name[alike[0]];
      return { signature, name: `Like ${name.slice(name.lastIndexOf("/") + 1)}`, count: alike.length };
    });
}
