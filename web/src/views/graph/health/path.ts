import { ancestorsOf, type Item } from "../outline/item";
import type { Outline } from "../outline/outline";

/** A bad value in a deep model spoils every later layer, and opening them all would bury its origin. */
const MOST_OPENED = 12;
const MOST_FOLLOWED = 200;

export interface PathView {
  /** The groups to open, so that the path's ops show. */
  groups: Item[];
  /** Its ops, from the focus outwards: what comes first matters most to have in sight. */
  ops: Item[];
}

/** The focus always shows. From there the path is opened back to its origin, and then onwards. */
export function viewOfPath(outline: Outline, path: readonly number[], focus: number): PathView {
  const at = path.indexOf(focus);
  const nodes = at < 0 ? [focus] : [...path.slice(0, at + 1).reverse(), ...path.slice(at + 1)];
  const groups = new Set<Item>();
  const ops: Item[] = [];
  for (const node of nodes.slice(0, MOST_FOLLOWED)) {
    const op = outline.itemOfNode(node);
    const closed = ancestorsOf(op).filter((group) => group.parent && !groups.has(group));
    if (ops.length > 0 && groups.size + closed.length > MOST_OPENED && closed.length > 0) break;
    for (const group of closed) groups.add(group);
    ops.push(op);
  }
  return { groups: [...groups], ops };
}
