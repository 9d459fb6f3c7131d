import { Adjacency } from "../data/graph";

export interface Arrow {
  from: number;
  to: number;
}

/**
 * Gives each vertex the length of the longest path to it, in linear time and without recursion. A cycle is
 * entered where something outside feeds it, and the arrow that closes it is ignored.
 */
export function findRanks(count: number, arrows: readonly Arrow[]): Int32Array {
  const outgoing = new Adjacency(
    count,
    arrows.map(({ from }) => from),
  );
  const waitingFor = new Int32Array(count);
  for (const { to } of arrows) waitingFor[to]++;

  const ranks = new Int32Array(count);
  const isRanked = new Uint8Array(count);
  // Taken from the end: the ready first, then those that are partly fed, then whatever is left.
  const rest = Array.from(ranks, (_, index) => count - 1 - index);
  const ready = rest.filter((vertex) => waitingFor[vertex] === 0);
  const partlyFed: number[] = [];
  for (;;) {
    const vertex = ready.pop() ?? partlyFed.pop() ?? rest.pop();
    if (vertex === undefined) return ranks;
    if (isRanked[vertex]) continue;
    isRanked[vertex] = 1;
    outgoing.each(vertex, (arrow) => {
      const { to } = arrows[arrow];
      if (isRanked[to]) return;
      ranks[to] = Math.max(ranks[to], ranks[vertex] + 1);
      (--waitingFor[to] === 0 ? ready : partlyFed).push(to);
    });
  }
}
