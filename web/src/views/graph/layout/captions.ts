// What boxes and edges say, whatever the colours.

import { CONTROL_SLOT } from "../../../api/graph";
import { formatCount, plural } from "../../../ui/format";
import type { Facts } from "../data/facts";
import { type Graph, opOf } from "../data/graph";
import { firstBlockOf, type Item } from "../outline/item";
import type { Subject } from "../outline/subject";
import { formatShape } from "../wording";

export function describeItem(graph: Graph, item: Item): string {
  if (item.kind === "op") {
    const runs = graph.nodes.runs?.[item.node] ?? 1;
    return opOf(graph, item.node) + (runs > 1 ? ` ↻ ${formatCount(runs)}` : "");
  }
  const contents = plural(item.size, graph.dialect === "keras" ? "layer" : "op");
  if (item.kind !== "stack") return contents;
  const block = firstBlockOf(item);
  // Blocks that are built alike can differ in their constants and their plumbing.
  if (item.size !== item.repeats * block.size && block.kind !== "op")
    return `${formatCount(item.repeats)} alike, ${contents}`;
  return `${formatCount(item.repeats)} × ${describeItem(graph, block)}`;
}

export function nameOf(graph: Graph, subject: Subject): string {
  if (subject.kind === "node") return graph.nodes.name[subject.node];
  return subject.kind === "added" ? subject.name : subject.item.name;
}

export function describeSubject(graph: Graph, facts: Facts | null, subject: Subject): string {
  if (subject.kind === "node") return opOf(graph, subject.node);
  if (subject.kind === "group") return describeItem(graph, subject.item);
  return facts?.addedOps.get(subject.name)?.[0].op ?? "";
}

/** The graph's shape for an edge, or else the one that was measured. */
export function shapeOf(graph: Graph, edge: number, facts: Facts | null): string {
  const [node, slot] = [graph.edges.from[edge], graph.edges.slot[edge]];
  return formatShape(graph.nodes.shapes[node][slot] || (facts?.notes.get(node)?.shapes[slot] ?? ""));
}

export function describeEdges(graph: Graph, edges: readonly number[], facts: Facts | null): string {
  const data = edges.filter((edge) => graph.edges.slot[edge] !== CONTROL_SLOT);
  if (data.length <= 1) return data.length === 0 ? "" : shapeOf(graph, data[0], facts);
  const tensors = new Set(data.map((edge) => `${graph.edges.from[edge]}:${graph.edges.slot[edge]}`));
  return tensors.size === 1 ? shapeOf(graph, data[0], facts) : plural(tensors.size, "tensor");
}
