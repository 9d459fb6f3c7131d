import { MODEL_ROLE } from "../../../api/graph";
import type { Graph } from "../data/graph";
import { ROLE_NAMES } from "../wording";
import { findHosts, NO_HOST } from "./constants";
import { fold } from "./fold";
import { type Item, makeGroup, NOTHING, opKey, scopeKey, scramble } from "./item";
import { labelWithin } from "./labels";
import { LinkFinder } from "./links";

const VARIABLE_OPS = new Set(["Variable", "VariableV2", "VarHandleOp", "prim::GetAttr"]);

/** Deeper scopes are merged into their ancestor, which makes it safe to recurse over items. */
const DEEPEST_SCOPE = 48;

/** For each scope, the one that takes its contents: itself, unless it is too deep. */
function limitDepth(parents: readonly number[]): number[] {
  const depths = [0];
  const homes = [0];
  for (let scope = 1; scope < parents.length; scope++) {
    depths.push(depths[parents[scope]] + 1);
    homes.push(depths[scope] > DEEPEST_SCOPE ? homes[parents[scope]] : scope);
  }
  return homes;
}

function prevailingRole(items: readonly Item[]): number {
  if (items.every(({ role }) => role === items[0].role)) return items.at(0)?.role ?? MODEL_ROLE;
  const sizes = ROLE_NAMES.map(() => 0);
  for (const { role, size } of items) sizes[role] += size;
  return sizes[MODEL_ROLE] > 0 ? MODEL_ROLE : sizes.indexOf(Math.max(...sizes));
}

const isInWrittenOrder = (item: Item, at: number, items: readonly Item[]) =>
  at === 0 || items[at - 1].firstNode < item.firstNode;

/** The graph as a tree of boxes. Every node counts in exactly one place, so totals stay true. */
export class Outline {
  readonly root: Item;
  readonly links: LinkFinder;
  private readonly hosts: Int32Array;
  private readonly opItems: (Item | undefined)[];
  private readonly scopeItems: (Item | undefined)[];
  private readonly isVariableOp: readonly boolean[];
  private readonly groups: Item[] = [];
  /** Made at the first look-up, which the first picture does not need. */
  private groupsByKey: Map<string, Item> | undefined;

  /** `inlinedRoles` names the kinds of plumbing that do not step aside. */
  constructor(
    readonly graph: Graph,
    inlinedRoles: readonly string[],
  ) {
    this.links = new LinkFinder(graph);
    this.hosts = findHosts(graph);
    this.opItems = new Array(graph.nodeCount);
    this.scopeItems = new Array(graph.scopes.name.length);
    this.isVariableOp = graph.ops.map((op) => VARIABLE_OPS.has(op));

    const { parent: parents } = graph.scopes;
    const homes = limitDepth(parents);
    const members = parents.map((): Item[] => []);
    const constants = parents.map((): number[] => []);
    const roles = ROLE_NAMES.map((name, role) => (inlinedRoles.includes(name) ? MODEL_ROLE : role));
    for (let node = 0; node < graph.nodeCount; node++) {
      const scope = homes[graph.nodes.scope[node]];
      if (this.isTucked(node)) constants[scope].push(node);
      else members[scope].push(this.makeOp(node, roles[graph.nodes.role[node]]));
    }

    // Scopes follow their parents, so going backwards finishes the inner ones first.
    for (let scope = parents.length - 1; scope > 0; scope--) {
      const [inside, parent] = [members[scope], parents[scope]];
      if (inside.length > 1 || (inside.length === 1 && inside[0].kind !== "op")) {
        members[parent].push(this.makeScope(scope, inside, constants[scope]));
        continue;
      }
      // One op is not worth a box to open.
      members[parent].push(...inside);
      for (const constant of constants[scope]) constants[parent].push(constant);
    }
    this.root = this.makeScope(0, members[0], constants[0]);
    this.register(this.root);
  }

  isTucked(node: number): boolean {
    return this.hosts[node] !== NO_HOST;
  }

  /** A constant is shown by an op that takes it. */
  itemOfNode(node: number): Item {
    return this.opItems[this.isTucked(node) ? this.hosts[node] : node] ?? this.root;
  }

  /** The nearest item for a scope that has none. */
  itemOfScope(scope: number): Item {
    for (let at = scope; at > 0; at = this.graph.scopes.parent[at]) {
      const item = this.scopeItems[at];
      if (item) return item;
    }
    return this.root;
  }

  group(key: string | null): Item | undefined {
    if (key === null) return undefined;
    this.groupsByKey ??= new Map(this.groups.map((group) => [group.key, group]));
    return this.groupsByKey.get(key);
  }

  allGroups(): readonly Item[] {
    return this.groups;
  }

  private makeOp(node: number, role: number): Item {
    const name = this.graph.nodes.name[node];
    const isVariable = this.isVariableOp[this.graph.nodes.op[node]];
    const item: Item = {
      kind: "op",
      key: opKey(name),
      name,
      label: name,
      parent: null,
      children: NOTHING,
      node,
      firstNode: node,
      constants: NOTHING,
      size: 1,
      signature: scramble(this.graph.nodes.op[node]),
      role,
      repeats: 1,
      isVariable,
      hasWeights: isVariable,
    };
    this.opItems[node] = item;
    return item;
  }

  /** The model's part of a scope, then an aside for each kind of its plumbing. */
  private setAside(name: string, members: readonly Item[]): Item[] {
    const children: Item[] = [];
    ROLE_NAMES.forEach((roleName, role) => {
      if (!members.some((member) => member.role === role)) return;
      const own = members.filter((member) => member.role === role);
      const folded = fold(own, this.links);
      if (role === MODEL_ROLE) children.push(...folded);
      else children.push(makeGroup("aside", `${roleName.toLowerCase()}:${name}`, roleName, folded));
    });
    return children;
  }

  private makeScope(scope: number, members: Item[], constants: readonly number[]): Item {
    const name = this.graph.scopes.name[scope];
    if (!members.every(isInWrittenOrder)) members.sort((a, b) => a.firstNode - b.firstNode);
    for (const member of members) member.label = labelWithin(this.graph, member, name);
    const role = prevailingRole(members);
    // Within plumbing there is no model to make way for.
    const isMixed = role === MODEL_ROLE && members.some((member) => member.role !== MODEL_ROLE);
    const children = isMixed ? this.setAside(name, members) : fold(members, this.links);

    const item = makeGroup("scope", scopeKey(name), name, children);
    item.role = role;
    item.isVariable = members.some((member) => member.isVariable && member.name === name);
    item.constants = constants;
    item.size += constants.length;
    this.scopeItems[scope] = item;
    return item;
  }

  private register(group: Item): void {
    this.groups.push(group);
    for (const child of group.children) if (child.kind !== "op") this.register(child);
  }
}
