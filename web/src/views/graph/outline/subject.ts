import type { Facts } from "../data/facts";
import { addedKey, eachMainOp, type Item, opKey } from "./item";
import type { Outline } from "./outline";

/** Something that can be selected. `item` is the box that stands for it, since constants and added ops have none. */
export type Subject = { key: string; item: Item } & (
  | { kind: "node"; node: number }
  | { kind: "group" }
  | { kind: "added"; name: string }
);

export function nodeSubject(outline: Outline, node: number): Subject {
  return { kind: "node", key: opKey(outline.graph.nodes.name[node]), item: outline.itemOfNode(node), node };
}

export function itemSubject(item: Item): Subject {
  const { key, node } = item;
  return item.kind === "op" ? { kind: "node", key, item, node } : { kind: "group", key, item };
}

/** A node of the graph, or else an op that the runtime added. */
export function namedSubject(outline: Outline, facts: Facts | null, name: string): Subject | null {
  const node = outline.graph.nodes.name.indexOf(name);
  if (node >= 0) return nodeSubject(outline, node);
  const added = facts?.addedOps.get(name)?.[0];
  return added ? { kind: "added", key: addedKey(name), item: outline.itemOfScope(added.scope), name } : null;
}

/** Gives null for a key that names nothing, as in a stale link. */
export function findSubject(outline: Outline, facts: Facts | null, key: string | null): Subject | null {
  if (key === null) return null;
  const group = outline.group(key);
  if (group) return itemSubject(group);
  const named = namedSubject(outline, facts, key.slice(key.indexOf(":") + 1));
  return named?.key === key ? named : null;
}

/** The nodes whose edges are the subject's. A scope's plumbing is left out, or tracing would reach everything. */
export function mainNodesOf(subject: Subject): number[] {
  if (subject.kind === "node") return [subject.node];
  const nodes: number[] = [];
  if (subject.kind === "group") eachMainOp(subject.item, (node) => nodes.push(node));
  return nodes;
}
