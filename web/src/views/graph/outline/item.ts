import { MODEL_ROLE } from "../../../api/graph";

/**
 * What a box stands for. A stack holds repeated blocks, a part holds a stretch of a very long list, and an
 * aside holds one kind of a scope's plumbing.
 */
export type ItemKind = "op" | "scope" | "stack" | "part" | "aside";

/** In place of a role, for a constant that counts in its scope's totals and has no box. */
export const TUCKED = -1;

/** The nodes in a scope at any depth, and the role of each. */
export interface Contents {
  nodes: Int32Array;
  roles: Int8Array;
}

export interface Item {
  kind: ItemKind;
  /** Names the item in the URL. */
  key: string;
  /** An op's or a scope's full name. */
  name: string;
  label: string;
  parent: Item | null;
  /** A scope's are made when they are first read. To walk all its nodes, use `eachNode`. */
  readonly children: readonly Item[];
  /** Only a scope has these. */
  contents: Contents | null;
  /** An op's node, or -1. */
  node: number;
  /** How many nodes it holds, at any depth. */
  size: number;
  /** Equal for ops of one type, and for scopes that are made of the same ops, nested in the same way. */
  signature: number;
  role: number;
  /** How many blocks a stack holds. */
  repeats: number;
  /** A variable's op, or the scope that is named for it. */
  isVariable: boolean;
  /** Whether it holds a variable of the model. */
  hasWeights: boolean;
}

export const NOTHING: readonly never[] = [];

export const opKey = (name: string) => `op:${name}`;
export const scopeKey = (name: string) => `scope:${name}`;
export const addedKey = (name: string) => `added:${name}`;

/** A group that is no scope of the graph. */
export function makeGroup(kind: ItemKind, key: string, label: string, children: readonly Item[]): Item {
  const group: Item = {
    kind,
    key,
    name: label,
    label,
    parent: null,
    children,
    contents: null,
    node: -1,
    size: children.reduce((sum, { size }) => sum + size, 0),
    signature: 0,
    role: children[0].role,
    repeats: 1,
    isVariable: false,
    hasWeights: children.some(({ hasWeights }) => hasWeights),
  };
  for (const child of children) child.parent = group;
  return group;
}

/** From the item's parent up to the root. */
export function ancestorsOf(item: Item): Item[] {
  const ancestors = [];
  for (let above = item.parent; above; above = above.parent) ancestors.push(above);
  return ancestors;
}

/** The block that a stack repeats. Any other item is its own. */
export function firstBlockOf(item: Item): Item {
  if (item.kind !== "stack") return item;
  let first = item.children[0];
  while (first.kind === "part") first = first.children[0];
  return first;
}

/** Visits all that count in the item's totals. */
export function eachNode(item: Item, visit: (node: number, role: number) => void): void {
  if (item.contents) {
    const { nodes, roles } = item.contents;
    for (let at = 0; at < nodes.length; at++) visit(nodes[at], roles[at]);
  } else if (item.kind === "op") visit(item.node, item.role);
  else for (const child of item.children) eachNode(child, visit);
}

/** Visits the ops in an item, but for those that stand aside within it. */
export function eachMainOp(item: Item, visit: (node: number) => void): void {
  const isPlumbing = item.role !== MODEL_ROLE;
  eachNode(item, (node, role) => {
    if (role === MODEL_ROLE || (isPlumbing && role !== TUCKED)) visit(node);
  });
}

export function nodesOf(item: Item): number[] {
  const nodes: number[] = [];
  eachNode(item, (node) => nodes.push(node));
  return nodes;
}
