// Sums up every scope in flat arrays, so that boxes need be made only for the scopes that are opened.

import { MODEL_ROLE } from "../../../api/graph";
import { Adjacency, type Graph } from "../data/graph";
import { ROLE_NAMES } from "../wording";
import { NO_HOST } from "./constants";
import { type Contents, TUCKED } from "./item";

const VARIABLE_OPS = new Set(["Variable", "VariableV2", "VarHandleOp", "prim::GetAttr", "torch::Parameter"]);

/** Deeper scopes are merged into their ancestor, which makes it safe to recurse over items. */
const DEEPEST_SCOPE = 48;

function scramble(value: number): number {
  const mixed = Math.imul(value ^ (value >>> 16) ^ 0x9e3779b9, 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
}

export const signatureOfOp = scramble;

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

export class Census {
  /** By node: the role that it is drawn in, or TUCKED. */
  readonly roles: Int8Array;
  /** By node: its scope, within the limit on depth. */
  readonly homes: readonly number[];
  private readonly isVariableOp: readonly boolean[];
  private readonly innerScopes: Adjacency;
  private readonly ownNodes: Adjacency;

  // By scope, for all that it holds at any depth.
  private readonly sizes: Int32Array;
  private readonly opCountsByRole: Int32Array[];
  private readonly firstOps: Int32Array;
  private readonly modelSignatures: Int32Array;
  private readonly wholeSignatures: Int32Array;
  private readonly weightCounts: Int32Array;

  /** All the nodes, in an order that keeps those of each scope together from its start on. */
  private readonly lineUp: Contents;
  private readonly starts: Int32Array;

  /** `inlinedRoles` names the kinds of plumbing that count as the model. */
  constructor(
    private readonly graph: Graph,
    hosts: Int32Array,
    inlinedRoles: readonly string[],
  ) {
    const { parent: parents } = graph.scopes;
    const drawnRoles = ROLE_NAMES.map((name, role) => (inlinedRoles.includes(name) ? MODEL_ROLE : role));
    const scopeHomes = limitDepth(parents);
    this.roles = new Int8Array(graph.nodeCount).map((_, node) =>
      hosts[node] === NO_HOST ? drawnRoles[graph.nodes.role[node]] : TUCKED,
    );
    this.homes = graph.nodes.scope.map((scope) => scopeHomes[scope]);
    this.isVariableOp = graph.ops.map((op) => VARIABLE_OPS.has(op));
    // The root is listed under a scope that does not exist.
    this.innerScopes = new Adjacency(parents.length + 1, [parents.length, ...parents.slice(1)]);
    this.ownNodes = new Adjacency(parents.length, this.homes);

    const column = () => new Int32Array(parents.length);
    this.sizes = column();
    this.opCountsByRole = ROLE_NAMES.map(column);
    this.firstOps = column().fill(graph.nodeCount);
    this.modelSignatures = column();
    this.wholeSignatures = column();
    this.weightCounts = column();
    for (let node = 0; node < graph.nodeCount; node++) this.countNode(node);
    // Scopes follow their parents, so going backwards finishes the inner ones first.
    for (let scope = parents.length - 1; scope > 0; scope--) this.countScope(scope, parents[scope]);

    this.starts = column();
    this.lineUp = this.lineNodesUp();
  }

  /** One op is not worth a box to open, so it is drawn in the scope around. The root always has one. */
  hasBox(scope: number): boolean {
    return scope === 0 || this.opCountOf(scope) > 1;
  }

  /** What is drawn directly inside a scope. */
  membersOf(scope: number): { ops: number[]; scopes: number[] } {
    const inner = this.innerScopes.list(scope);
    const loneOps = inner.filter((each) => this.opCountOf(each) === 1).map((each) => this.firstOps[each]);
    const ownOps = this.ownNodes.list(scope).filter((node) => this.roles[node] !== TUCKED);
    return { ops: ownOps.concat(loneOps), scopes: inner.filter((each) => this.hasBox(each)) };
  }

  contentsOf(scope: number): Contents {
    const [start, end] = [this.starts[scope], this.starts[scope] + this.sizes[scope]];
    return { nodes: this.lineUp.nodes.subarray(start, end), roles: this.lineUp.roles.subarray(start, end) };
  }

  sizeOf(scope: number): number {
    return this.sizes[scope];
  }

  firstOpOf(scope: number): number {
    return this.firstOps[scope];
  }

  /** The model's, if any of it is the model; otherwise that of most of its plumbing. */
  roleOf(scope: number): number {
    if (this.opCountsByRole[MODEL_ROLE][scope] > 0) return MODEL_ROLE;
    const counts = this.opCountsByRole.map((byScope) => byScope[scope]);
    return counts.indexOf(Math.max(...counts));
  }

  /** Plumbing does not make two blocks of the model differ. */
  signatureOf(scope: number): number {
    const isModel = this.opCountsByRole[MODEL_ROLE][scope] > 0;
    return (isModel ? this.modelSignatures : this.wholeSignatures)[scope];
  }

  hasWeights(scope: number): boolean {
    return this.weightCounts[scope] > 0;
  }

  isVariable(node: number): boolean {
    return this.isVariableOp[this.graph.nodes.op[node]];
  }

  /** Whether the scope is named for a variable in it, as `conv/kernel` is. */
  wrapsVariable(scope: number): boolean {
    const { nodes, scopes } = this.graph;
    const isNamesake = (node: number) => this.isVariable(node) && nodes.name[node] === scopes.name[scope];
    return this.ownNodes.list(scope).some(isNamesake);
  }

  private opCountOf(scope: number): number {
    let count = 0;
    for (const byScope of this.opCountsByRole) count += byScope[scope];
    return count;
  }

  /** Signatures are sums, so that order does not matter. */
  private addSignature(scope: number, signature: number, isModel: boolean): void {
    this.wholeSignatures[scope] += signature;
    if (isModel) this.modelSignatures[scope] += signature;
  }

  private countNode(node: number): void {
    const [scope, role] = [this.homes[node], this.roles[node]];
    this.sizes[scope]++;
    if (role === TUCKED) return;
    this.opCountsByRole[role][scope]++;
    this.firstOps[scope] = Math.min(this.firstOps[scope], node);
    this.addSignature(scope, scramble(signatureOfOp(this.graph.nodes.op[node])), role === MODEL_ROLE);
    if (role === MODEL_ROLE && this.isVariable(node)) this.weightCounts[scope]++;
  }

  private countScope(scope: number, parent: number): void {
    this.sizes[parent] += this.sizes[scope];
    for (const byScope of this.opCountsByRole) byScope[parent] += byScope[scope];
    this.firstOps[parent] = Math.min(this.firstOps[parent], this.firstOps[scope]);
    this.weightCounts[parent] += this.weightCounts[scope];
    const signature = this.signatureOf(scope);
    const isModel = this.opCountsByRole[MODEL_ROLE][scope] > 0;
    this.addSignature(parent, this.hasBox(scope) ? scramble(signature) : signature, isModel);
  }

  private lineNodesUp(): Contents {
    const { nodeCount, scopes } = this.graph;
    const nextPlaces = new Int32Array(scopes.parent.length);
    for (let scope = 1; scope < scopes.parent.length; scope++) {
      const parent = scopes.parent[scope];
      this.starts[scope] = nextPlaces[parent];
      nextPlaces[scope] = nextPlaces[parent];
      nextPlaces[parent] += this.sizes[scope];
    }
    const lineUp = { nodes: new Int32Array(nodeCount), roles: new Int8Array(nodeCount) };
    for (let node = 0; node < nodeCount; node++) {
      const place = nextPlaces[this.homes[node]]++;
      lineUp.nodes[place] = node;
      lineUp.roles[place] = this.roles[node];
    }
    return lineUp;
  }
}
