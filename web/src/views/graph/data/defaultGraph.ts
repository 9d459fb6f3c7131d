import { fetchStructure, type GraphEntry, type Structure } from "../../../api/graph";

// Looking for traces means fetching graphs, so the search is kept short.
const MOST_GRAPHS_TRIED = 8;
const MOST_NODES_TRIED = 20_000;

/** Each run's default, then the files, which have no traces. */
function candidatesAmong(entries: readonly GraphEntry[]): GraphEntry[] {
  const byRun = new Map<string | null, GraphEntry>();
  for (const entry of entries) if (!byRun.has(entry.run)) byRun.set(entry.run, entry);
  return [...byRun.values()].sort((a, b) => Number(a.run === null) - Number(b.run === null));
}

/** The first graph with traces, or else the first that can be read, with its structure if that was fetched. */
export async function findDefaultGraph(entries: readonly GraphEntry[]) {
  const candidates = candidatesAmong(entries).slice(0, MOST_GRAPHS_TRIED);
  let best: { entry: GraphEntry; structure?: Structure } = { entry: candidates[0] };
  if (candidates.length === 1) return best;

  let nodesTried = 0;
  for (const entry of candidates) {
    // A graph that cannot be read explains itself when it is chosen.
    const structure = await fetchStructure(entry.id).catch(() => undefined);
    if (!structure) continue;
    if (structure.traces.length > 0) return { entry, structure };
    if (!best.structure) best = { entry, structure };
    nodesTried += structure.nodes.name.length;
    if (nodesTried > MOST_NODES_TRIED) break;
  }
  return best;
}
