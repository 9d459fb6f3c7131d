import { MODEL_ROLE } from "../../../api/graph";
import { groupBy } from "../../../state/collections";
import type { Graph } from "../data/graph";
import { ROLE_NAMES, roleTitle } from "../wording";
import { Census, signatureOfOp } from "./census";
import { findHosts, NO_HOST } from "./constants";
import { fold } from "./fold";
import { ancestorsOf, type Item, makeGroup, NOTHING, opKey, scopeKey } from "./item";
import { labelWithin } from "./labels";
import { LinkFinder } from "./links";

/** A stack's or a part's key ends with that of its first op or scope, and an aside's with its scope's name. */
const KEY_ANCHOR = /^(?:stack:|part\d+:)*(\w+):(.*)$/s;

/** The graph as a tree of boxes, which grows as it is explored. Every node counts in exactly one place. */
export class Outline {
  readonly root: Item;
  readonly links: LinkFinder;
  readonly census: Census;
  private readonly hosts: Int32Array;
  private readonly opItems = new Map<number, Item>();
  private readonly scopeItems = new Map<number, Item>();
  private readonly scopeChildren = new Map<number, readonly Item[]>();

  /** `inlinedRoles` names the kinds of plumbing that do not step aside. */
  constructor(
    readonly graph: Graph,
    inlinedRoles: readonly string[],
  ) {
    this.links = new LinkFinder(graph);
    this.hosts = findHosts(graph);
    this.census = new Census(graph, this.hosts, inlinedRoles);
    this.root = this.makeScope(0);
  }

  /** A constant is shown by an op that takes it. */
  itemOfNode(node: number): Item {
    const op = this.hosts[node] === NO_HOST ? node : this.hosts[node];
    this.childrenOf(this.nearestBoxed(this.census.homes[op]));
    return this.opItems.get(op) ?? this.root;
  }

  /** The nearest item for a scope that has none. */
  itemOfScope(scope: number): Item {
    const boxed = this.nearestBoxed(scope);
    if (!this.scopeItems.has(boxed)) this.childrenOf(this.graph.scopes.parent[boxed]);
    return this.scopeItems.get(boxed) ?? this.root;
  }

  group(key: string | null): Item | undefined {
    const [, kind, name] = KEY_ANCHOR.exec(key ?? "") ?? NOTHING;
    if (kind === undefined) return undefined;
    const index = (kind === "op" ? this.graph.nodes : this.graph.scopes).name.indexOf(name);
    if (index < 0) return undefined;
    const anchor = kind === "op" ? this.itemOfNode(index) : this.itemOfScope(index);
    const candidates = [anchor, ...ancestorsOf(anchor), ...anchor.children];
    return candidates.find((item) => item.kind !== "op" && item.key === key);
  }

  private nearestBoxed(scope: number): number {
    let at = scope;
    while (!this.census.hasBox(at)) at = this.graph.scopes.parent[at];
    return at;
  }

  private makeOp(node: number): Item {
    const name = this.graph.nodes.name[node];
    const isVariable = this.census.isVariable(node);
    const item: Item = {
      kind: "op",
      key: opKey(name),
      name,
      label: name,
      parent: null,
      children: NOTHING,
      contents: null,
      node,
      size: 1,
      signature: signatureOfOp(this.graph.nodes.op[node]),
      role: this.census.roles[node],
      repeats: 1,
      isVariable,
      hasWeights: isVariable,
    };
    this.opItems.set(node, item);
    return item;
  }

  private makeScope(scope: number): Item {
    const { census } = this;
    const name = this.graph.scopes.name[scope];
    const findChildren = () => this.childrenOf(scope);
    const item: Item = {
      kind: "scope",
      key: scopeKey(name),
      name,
      label: name,
      parent: null,
      get children() {
        return findChildren();
      },
      contents: census.contentsOf(scope),
      node: -1,
      size: census.sizeOf(scope),
      signature: census.signatureOf(scope),
      role: census.roleOf(scope),
      repeats: 1,
      isVariable: census.wrapsVariable(scope),
      hasWeights: census.hasWeights(scope),
    };
    this.scopeItems.set(scope, item);
    return item;
  }

  /** In the order in which they were written. */
  private makeMembers(scope: number): Item[] {
    const { ops, scopes } = this.census.membersOf(scope);
    const members = [
      ...ops.map((node) => ({ first: node, item: this.makeOp(node) })),
      ...scopes.map((inner) => ({ first: this.census.firstOpOf(inner), item: this.makeScope(inner) })),
    ];
    return members.sort((a, b) => a.first - b.first).map(({ item }) => item);
  }

  /** The model's part of a scope, then an aside for each kind of its plumbing. */
  private childrenOf(scope: number): readonly Item[] {
    const known = this.scopeChildren.get(scope);
    if (known) return known;
    const parent = this.itemOfScope(scope);
    const members = this.makeMembers(scope);
    for (const member of members) member.label = labelWithin(this.graph, member, parent.name);

    // Within plumbing there is no model to make way for.
    const byRole = groupBy(members, ({ role }) => (parent.role === MODEL_ROLE ? role : MODEL_ROLE));
    const children = ROLE_NAMES.flatMap((roleName, role) => {
      const folded = fold(byRole.get(role) ?? NOTHING, this.links);
      if (role === MODEL_ROLE || folded.length === 0) return folded;
      const title = roleTitle(this.graph.dialect, role, parent !== this.root);
      return makeGroup("aside", `${roleName.toLowerCase()}:${parent.name}`, title, folded);
    });
    for (const child of children) child.parent = parent;
    this.scopeChildren.set(scope, children);
    return children;
  }
}
