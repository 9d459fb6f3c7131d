/**
 * What a box stands for. A stack holds repeated blocks, a part holds a stretch of a very long list, and an
 * aside holds one kind of a scope's plumbing.
 */
export type ItemKind = "op" | "scope" | "stack" | "part" | "aside";

export interface Item {
  kind: ItemKind;
  /** Names the item in the URL. */
  key: string;
  /** An op's or a scope's full name. */
  name: string;
  label: string;
  parent: Item | null;
  children: readonly Item[];
  /** An op's node, or -1. */
  node: number;
  /** The earliest that it holds. Siblings go in the order in which they were written. */
  firstNode: number;
  /** Constants that count in this item's totals, and have no box of their own. */
  constants: readonly number[];
  /** How many nodes it holds, at any depth. */
  size: number;
  /** Equal for items that are made of the same ops, nested in the same way. */
  signature: number;
  /** The model's, if any of it is the model; otherwise that of most of its plumbing. */
  role: number;
  /** How many blocks a stack holds. */
  repeats: number;
  /** A variable's op, or the scope that is named for it. */
  isVariable: boolean;
  /** Whether it holds a variable, apart from those of its plumbing. */
  hasWeights: boolean;
}

export const NOTHING: readonly never[] = [];

export const opKey = (name: string) => `op:${name}`;
export const scopeKey = (name: string) => `scope:${name}`;
export const addedKey = (name: string) => `added:${name}`;

/** Larger numbers are stored on the heap, which makes an outline several times slower to build. */
const SIGNATURE_BITS = 2 ** 30 - 1;

export function scramble(value: number): number {
  const mixed = Math.imul(value ^ (value >>> 16) ^ 0x9e3779b9, 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 2;
}

export function makeGroup(kind: ItemKind, key: string, label: string, children: readonly Item[]): Item {
  const group: Item = {
    kind,
    key,
    name: label,
    label,
    parent: null,
    children,
    node: -1,
    firstNode: children.at(0)?.firstNode ?? 0,
    constants: NOTHING,
    size: 0,
    signature: 0,
    role: children.at(0)?.role ?? 0,
    repeats: 1,
    isVariable: false,
    hasWeights: false,
  };
  for (const child of children) {
    child.parent = group;
    group.size += child.size;
    group.firstNode = Math.min(group.firstNode, child.firstNode);
    // Plumbing does not make two blocks differ.
    if (child.kind === "aside") continue;
    group.hasWeights ||= child.hasWeights;
    // A sum, so that order does not matter.
    group.signature = (group.signature + scramble(child.signature)) & SIGNATURE_BITS;
  }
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

export function isAside(item: Item): boolean {
  for (let at: Item | null = item; at; at = at.parent) if (at.kind === "aside") return true;
  return false;
}

/** Visits the ops in an item, but for those that stand aside within it. */
export function eachMainOp(item: Item, visit: (node: number) => void): void {
  if (item.node >= 0) visit(item.node);
  for (const child of item.children) if (child.kind !== "aside") eachMainOp(child, visit);
}

/** All that count in the item's totals. */
export function nodesOf(item: Item, nodes: number[] = []): number[] {
  if (item.node >= 0) nodes.push(item.node);
  for (const constant of item.constants) nodes.push(constant);
  for (const child of item.children) nodesOf(child, nodes);
  return nodes;
}
