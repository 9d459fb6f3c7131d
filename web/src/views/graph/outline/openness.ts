import { firstBlockOf, type Item } from "./item";

/** Among a parent's children, the one that only wraps what the reader came to see. */
function findWrapper(parent: Item): Item | undefined {
  const main = parent.children.filter((child) => child.kind !== "aside" && !firstBlockOf(child).isVariable);
  const groups = main.filter(({ kind }) => kind !== "op");
  if (groups.length !== 1) return undefined;
  const [group] = groups;
  // As a PyTorch module is, between its input and its output.
  return group.kind === "scope" && group.size > main.length - 1 ? group : undefined;
}

export function opensByItself(item: Item): boolean {
  return item.kind !== "op" && item.parent !== null && findWrapper(item.parent) === item;
}

export function opennessOf(opened: readonly string[], closed: readonly string[]): (item: Item) => boolean {
  const [openedKeys, closedKeys] = [new Set(opened), new Set(closed)];
  return (item) =>
    item.kind !== "op" && !closedKeys.has(item.key) && (openedKeys.has(item.key) || opensByItself(item));
}
