import { type Graph, reachable } from "../data/graph";
import { eachNode, type Item, TUCKED } from "../outline/item";
import { mainNodesOf, type Subject } from "../outline/subject";

/** What the selection brings forward, and what tracing fades. */
export interface Emphasis {
  /** Whether any of the edges enters or leaves the selection. */
  touches(edges: readonly number[]): boolean;
  fadesEdges(edges: readonly number[]): boolean;
  fadesItem(item: Item): boolean;
}

export function emphasisOf(
  graph: Graph,
  subject: Subject | null,
  directions: readonly ("inputs" | "outputs")[],
): Emphasis {
  const { from, to } = graph.edges;
  const nodes = subject ? mainNodesOf(subject) : [];
  const isSelected = new Uint8Array(graph.nodeCount);
  for (const node of nodes) isSelected[node] = 1;

  // Kept apart, since an edge that passes the selection by, from an input to an output, is in neither.
  const traces = nodes.length > 0 ? directions.map((direction) => reachable(graph, nodes, direction)) : [];
  function holdsTraced(item: Item): boolean {
    let holds = false;
    eachNode(item, (node, role) => {
      holds ||= role !== TUCKED && traces.some((reached) => reached[node]);
    });
    return holds;
  }
  const isTraced = (edge: number) => traces.some((reached) => reached[from[edge]] && reached[to[edge]]);

  return {
    touches: (edges) =>
      nodes.length > 0 && edges.some((edge) => isSelected[from[edge]] !== isSelected[to[edge]]),
    fadesEdges: (edges) => traces.length > 0 && !edges.some(isTraced),
    fadesItem: (item) => traces.length > 0 && item !== subject?.item && !holdsTraced(item),
  };
}
