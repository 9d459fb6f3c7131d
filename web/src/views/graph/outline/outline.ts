import { MODEL_ROLE } from "../../../api/graph";
import { groupBy } from "../../../state/collections";
import { type Graph, opOf } from "../data/graph";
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
  const sizes = ROLE_NAMES.map(() => 0);
  for (const { role, size } of items) sizes[role] += size;
  return sizes[MODEL_ROLE] > 0 ? MODEL_ROLE : sizes.indexOf(Math.max(...sizes));
}

/** The graph as a tree of boxes. Every node counts in exactly one place, so totals stay true. */
export class Outline {
  readonly root: Item;
  readonly links: LinkFinder;
  private readonly hosts: Int32Array;
  private readonly opItems: (Item | undefined)[];
  private readonly scopeItems = new Map<number, Item>();
  private readonly groups = new Map<string, Item>();

  /** `inlinedRoles` names the kinds of plumbing that do not step aside. */
  constructor(
    readonly graph: Graph,
    inlinedRoles: readonly string[],
  ) {
    this.links = new LinkFinder(graph);
    this.hosts = findHosts(graph);
    this.opItems = new Array(graph.nodeCount);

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
      const item = this.scopeItems.get(at);
      if (item) return item;
    }
    return this.root;
  }

  group(key: string): Item | undefined {
    return this.groups.get(key);
  }

  allGroups(): Iterable<Item> {
    return this.groups.values();
  }

  private makeOp(node: number, role: number): Item {
    const name = this.graph.nodes.name[node];
    const isVariable = VARIABLE_OPS.has(opOf(this.graph, node));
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

  private makeScope(scope: number, members: Item[], constants: number[]): Item {
    const name = this.graph.scopes.name[scope];
    members.sort((a, b) => a.firstNode - b.firstNode);
    for (const member of members) member.label = labelWithin(this.graph, member, name);
    const role = prevailingRole(members);
    // Within plumbing there is no model to make way for.
    const byRole = groupBy(members, (member) => (role === MODEL_ROLE ? member.role : MODEL_ROLE));
    const children = ROLE_NAMES.flatMap((roleName, index) => {
      const folded = fold(byRole.get(index) ?? NOTHING, this.links);
      if (index === MODEL_ROLE || folded.length === 0) return folded;
      return makeGroup("aside", `${roleName.toLowerCase()}:${name}`, roleName, folded);
    });

    const item = makeGroup("scope", scopeKey(name), name, children);
    item.role = role;
    item.isVariable = members.some((member) => member.isVariable && member.name === name);
    item.constants = constants;
    item.size += constants.length;
    this.scopeItems.set(scope, item);
    return item;
  }

  private register(group: Item): void {
    this.groups.set(group.key, group);
    for (const child of group.children) if (child.kind !== "op") this.register(child);
  }
}
