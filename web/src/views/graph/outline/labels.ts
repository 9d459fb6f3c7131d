import { type Graph, opOf } from "../data/graph";
import type { Item } from "./item";

const TORCH_NAMESPACE = /^(aten|prim)::/;

/** "aten::relu" or "torch::relu" as "relu". */
export const withoutNamespace = (op: string) => op.replace(/^(aten|prim|torch)::/, "");

function relativeName(name: string, scope: string): string {
  if (name === scope) return `(${name.slice(name.lastIndexOf("/") + 1)})`;
  return scope !== "" && name[scope.length] === "/" && name.startsWith(scope)
    ? name.slice(scope.length + 1)
    : name;
}

/** What an op or a scope is called inside the scope that shows it. */
export function labelWithin(graph: Graph, item: Item, scope: string): string {
  const name = relativeName(item.name, scope);
  if (graph.dialect !== "pytorch" || item.kind !== "op" || !TORCH_NAMESPACE.test(opOf(graph, item.node)))
    return name;
  // PyTorch names an op for its result, as "620" or "ReLU[1]/input.3". Its module or its type says more.
  const slash = name.lastIndexOf("/");
  return slash > 0 ? name.slice(0, slash) : withoutNamespace(opOf(graph, item.node));
}
