import { groupBy } from "../../../state/collections";

export interface Branch {
  /** A tensor's name, or the start that a group's names share, with its last separator. */
  path: string;
  label: string;
  names: string[];
  /** None for a tensor. */
  children: Branch[];
}

/** As far as the first separator after `start`. */
function nextPath(name: string, start: number): string {
  const separator = name.slice(start).search(/[/.]/);
  return separator < 0 ? name : name.slice(0, start + separator + 1);
}

/** Names keep their order, which is the model's. A group of one joins its member. */
export function growTree(names: readonly string[], start = 0): Branch[] {
  return [...groupBy(names, (name) => nextPath(name, start))].flatMap(([path, members]): Branch[] => {
    if (members.length === 1 || path.length === start) {
      return members.map((name) => ({
        path: name,
        label: name.slice(start) || name,
        names: [name],
        children: [],
      }));
    }
    const children = growTree(members, path.length);
    if (children.length === 1) return [{ ...children[0], label: path.slice(start) + children[0].label }];
    return [{ path, label: path.slice(start, -1), names: members, children }];
  });
}

export interface TreeRow {
  branch: Branch;
  depth: number;
  isOpen: boolean;
}

export function listRows(
  branches: Branch[],
  opens: (branch: Branch, depth: number) => boolean,
  depth = 0,
): TreeRow[] {
  return branches.flatMap((branch) => {
    const isOpen = branch.children.length > 0 && opens(branch, depth);
    return [{ branch, depth, isOpen }, ...(isOpen ? listRows(branch.children, opens, depth + 1) : [])];
  });
}
