import type { Structure } from "../../../api/graph";
import { groupBy } from "../../../state/collections";

/** The edges at each node, in their order, in two flat arrays. */
export class Adjacency {
  private readonly starts: Int32Array;
  private readonly edges: Int32Array;

  /** `ends` gives, for each edge, the node to list it under. */
  constructor(nodeCount: number, ends: readonly number[]) {
    this.starts = new Int32Array(nodeCount + 1);
    for (const node of ends) this.starts[node + 1]++;
    for (let node = 0; node < nodeCount; node++) this.starts[node + 1] += this.starts[node];
    const next = this.starts.slice();
    this.edges = new Int32Array(ends.length);
    for (let edge = 0; edge < ends.length; edge++) this.edges[next[ends[edge]]++] = edge;
  }

  each(node: number, visit: (edge: number) => void): void {
    for (let at = this.starts[node]; at < this.starts[node + 1]; at++) visit(this.edges[at]);
  }

  list(node: number): number[] {
    return Array.from(this.edges.subarray(this.starts[node], this.starts[node + 1]));
  }
}

/** A structure, indexed for walking. */
export interface Graph extends Structure {
  id: string;
  nodeCount: number;
  inputs: Adjacency;
  outputs: Adjacency;
  missingInputs: ReadonlyMap<number, string[]>;
}

export function indexGraph(id: string, structure: Structure): Graph {
  const nodeCount = structure.nodes.name.length;
  return {
    ...structure,
    id,
    nodeCount,
    inputs: new Adjacency(nodeCount, structure.edges.to),
    outputs: new Adjacency(nodeCount, structure.edges.from),
    missingInputs: groupBy(
      structure.missing_inputs,
      ({ node }) => node,
      ({ name }) => name,
    ),
  };
}

export function opOf(graph: Graph, node: number): string {
  return graph.ops[graph.nodes.op[node]];
}

/** Marks the given nodes and all that feed them, or all that they feed. */
export function reachable(graph: Graph, starts: readonly number[], direction: "inputs" | "outputs") {
  const farEnds = direction === "inputs" ? graph.edges.from : graph.edges.to;
  const reached = new Uint8Array(graph.nodeCount);
  const pending: number[] = [];
  const reach = (node: number) => {
    if (!reached[node]) pending.push(node);
    reached[node] = 1;
  };
  starts.forEach(reach);
  for (const node of pending) graph[direction].each(node, (edge) => reach(farEnds[edge]));
  return reached;
}
