// Constants, and inputs that a dump only names, get no box. Each is shown by an op that takes it.

import { CONTROL_SLOT } from "../../../api/graph";
import { UNRECORDED_OP } from "../../../api/stepGraph";
import type { Graph } from "../data/graph";

const CONSTANT_OPS = new Set(["Const", "HostConst", "prim::Constant", UNRECORDED_OP]);
/** PyTorch passes strides and paddings as lists of constants. */
const LIST_OP = "prim::ListConstruct";

export const NO_HOST = -1;

function findConstants(graph: Graph): boolean[] {
  const isConstantOp = graph.ops.map((op) => CONSTANT_OPS.has(op));
  const listOp = graph.ops.indexOf(LIST_OP);
  const carriesLiteral = (edge: number) => isConstantOp[graph.nodes.op[graph.edges.from[edge]]];
  const isLiteral = (op: number, node: number) =>
    isConstantOp[op] || (op === listOp && graph.inputs.list(node).every(carriesLiteral));
  // One that holds Inf or NaN may be where a path begins.
  return graph.nodes.op.map((op, node) => isLiteral(op, node) && !graph.nodes.flaws?.[node]);
}

/** For each constant that something takes, the node that shows it: one of the model's, if possible. */
export function findHosts(graph: Graph): Int32Array {
  const { edges, nodes } = graph;
  const isConstant = findConstants(graph);
  const hosts = new Int32Array(graph.nodeCount).fill(NO_HOST);
  const uses: number[] = [];
  edges.from.forEach((from, edge) => {
    if (isConstant[from] && edges.slot[edge] !== CONTROL_SLOT) uses.push(edge);
  });
  for (const edge of uses) {
    const [from, to] = [edges.from[edge], edges.to[edge]];
    if (isConstant[to]) continue;
    if (hosts[from] === NO_HOST || nodes.role[to] < nodes.role[hosts[from]]) hosts[from] = to;
  }
  // What only goes into a list is shown where the list is.
  for (const edge of uses) {
    if (hosts[edges.from[edge]] === NO_HOST) hosts[edges.from[edge]] = hosts[edges.to[edge]];
  }
  return hosts;
}
