import type { Graph } from "../data/graph";
import { eachMainOp, type Item } from "./item";

/** All the edges from one sibling to another. The ends are positions among the siblings. */
export interface Link {
  from: number;
  to: number;
  edges: number[];
}

const OUTSIDE = -1;

/** Finds the edges among sibling items, in time linear in what they hold. */
export class LinkFinder {
  /** For each node, the sibling that holds it. All OUTSIDE between calls. */
  private readonly holder: Int32Array;

  constructor(private readonly graph: Graph) {
    this.holder = new Int32Array(graph.nodeCount).fill(OUTSIDE);
  }

  /** `onBoundary` hears of each edge that has just one end among the siblings. */
  among(
    siblings: readonly Item[],
    onBoundary?: (sibling: number, edge: number, isInput: boolean) => void,
  ): Link[] {
    const { holder, graph } = this;
    const nodes: number[] = [];
    siblings.forEach((sibling, position) => {
      eachMainOp(sibling, (node) => {
        holder[node] = position;
        nodes.push(node);
      });
    });

    const links: Link[] = [];
    // The nodes come sibling by sibling, so only a source's latest link can lead to the current one.
    const latestLinkFrom = new Array<Link | undefined>(siblings.length);
    for (const node of nodes) {
      const to = holder[node];
      graph.inputs.each(node, (edge) => {
        const from = holder[graph.edges.from[edge]];
        if (from === OUTSIDE) return onBoundary?.(to, edge, true);
        if (from === to) return;
        const latest = latestLinkFrom[from];
        if (latest?.to === to) latest.edges.push(edge);
        else {
          const link = { from, to, edges: [edge] };
          latestLinkFrom[from] = link;
          links.push(link);
        }
      });
      if (!onBoundary) continue;
      graph.outputs.each(node, (edge) => {
        if (holder[graph.edges.to[edge]] === OUTSIDE) onBoundary(to, edge, false);
      });
    }
    for (const node of nodes) holder[node] = OUTSIDE;
    return links;
  }
}
