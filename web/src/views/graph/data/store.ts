import { useEffect } from "react";
import { create } from "zustand";
import type { Catalog } from "../../../api/catalog";
import type { Finding } from "../../../api/findings";
import {
  fetchAnalysis,
  fetchGraphFindings,
  fetchGraphs,
  fetchStructure,
  type GraphEntry,
  type Trace,
} from "../../../api/graph";
import { describeError } from "../../../api/http";
import { Refresher } from "../../../api/refresher";
import { useServer } from "../../../state/server";
import { setSettings, useGraphSettings } from "../settings";
import { findDefaultGraph } from "./defaultGraph";
import { DeviceOrder } from "./deviceOrder";
import { Facts } from "./facts";
import { type Graph, indexGraph } from "./graph";
import { LATEST, tracesOfStep, tracesOfWorker } from "./traces";

/** A graph and what is known of it. All parts are of one version. */
export interface Study {
  graph: Graph;
  /** Null until it arrives: the picture does not wait for it. */
  facts: Facts | null;
  baseline: Facts | null;
}

interface GraphData {
  entries: GraphEntry[] | null;
  entry: GraphEntry | null;
  study: Study | null;
  /** Those of the graph that is shown. Null until they arrive. */
  findings: Finding[] | null;
  error: string | null;
}

export const useGraphData = create<GraphData>(() => ({
  entries: null,
  entry: null,
  study: null,
  findings: null,
  error: null,
}));

/** What the list, the structure, the analyses and the findings in the store were fetched for. */
const loadedFor = { list: "", structure: "", analyses: "", findings: "" };

async function currentEntries(): Promise<GraphEntry[]> {
  const { catalog } = useServer.getState();
  const revision = `${catalog?.instance} ${catalog?.catalog_revision}`;
  if (loadedFor.list !== revision) useGraphData.setState({ entries: await fetchGraphs() });
  loadedFor.list = revision;
  return useGraphData.getState().entries ?? [];
}

async function chosenGraph(entries: readonly GraphEntry[]): ReturnType<typeof findDefaultGraph> {
  const { graph } = useGraphSettings.getState();
  const find = (id?: string | null) => entries.find((entry) => entry.id === id);
  // A graph that is on the screen stays there when others arrive.
  const entry = find(graph) ?? find(useGraphData.getState().entry?.id);
  return entry ? { entry } : findDefaultGraph(entries);
}

/** By graph id. */
const deviceOrders = new Map<string, DeviceOrder>();

async function loadFacts(graph: Graph, traces: readonly Trace[]): Promise<Facts> {
  const deviceOrder = deviceOrders.get(graph.id) ?? new DeviceOrder();
  deviceOrders.set(graph.id, deviceOrder);
  return new Facts(await fetchAnalysis(graph.id, traces), deviceOrder);
}

async function loadAnalyses(graph: Graph): Promise<void> {
  const { worker, step, baseline: baselineStep } = useGraphSettings.getState();
  const available = tracesOfWorker(graph.traces, worker);
  const named = tracesOfStep(available, step);
  const traces = named.length > 0 ? named : tracesOfStep(available, LATEST);
  const baselineTraces = tracesOfStep(available, baselineStep);
  const wanted = JSON.stringify([graph.id, graph.version, traces, baselineTraces]);
  const { study } = useGraphData.getState();
  if (loadedFor.analyses === wanted && study?.graph === graph && study.facts) return;

  const [facts, baseline] = await Promise.all([
    loadFacts(graph, traces),
    baselineTraces.length > 0 ? loadFacts(graph, baselineTraces) : null,
  ]);
  if ([facts, baseline].some((loaded) => loaded && loaded.analysis.version !== graph.version)) {
    // The logs grew between the requests, so the columns may not line up.
    loadedFor.structure = "";
    refresher.soon();
    return;
  }
  loadedFor.analyses = wanted;
  useGraphData.setState({ study: { graph, facts, baseline } });
}

async function load(): Promise<void> {
  const entries = await currentEntries();
  if (entries.length === 0) return useGraphData.setState({ entry: null, study: null });

  const { entry, structure } = await chosenGraph(entries);
  if (useGraphSettings.getState().graph === null) setSettings({ graph: entry.id });
  const { study } = useGraphData.getState();
  const shown = study?.graph.id === entry.id ? study : null;
  useGraphData.setState(shown ? { entry } : { entry, study: null, findings: null });

  const wanted = `${entry.version} ${entry.id}`;
  if (shown && loadedFor.structure === wanted) return loadAnalyses(shown.graph);
  const graph = indexGraph(entry.id, structure ?? (await fetchStructure(entry.id)));
  // A newer version of what is shown waits for its analysis, so that the colours do not blink.
  if (!shown) useGraphData.setState({ study: { graph, facts: null, baseline: null }, error: null });
  await loadAnalyses(graph);
  const isCurrent = useGraphData.getState().study?.graph === graph && useGraphData.getState().study?.facts;
  loadedFor.structure = isCurrent ? wanted : "";
}

async function loadFindings(): Promise<void> {
  const { entry, findings } = useGraphData.getState();
  // A first value, which changes the catalog but not the graph, can end a finding.
  const wanted = `${loadedFor.list} ${loadedFor.structure}`;
  if (!entry || (findings && loadedFor.findings === wanted)) return;
  useGraphData.setState({ findings: await fetchGraphFindings(entry.id) });
  loadedFor.findings = wanted;
}

const refresher: Refresher = new Refresher(() =>
  load()
    .then(loadFindings)
    .then(
      () => useGraphData.setState({ error: null }),
      (error) => useGraphData.setState({ error: describeError(error) }),
    ),
);

export function reload(): void {
  refresher.now();
}

/** Keeps the store in step with the settings and the logs. */
export function useGraphSync(catalog: Catalog): void {
  const connectionLost = useServer((server) => server.connectionLost);
  useEffect(() => {
    // With the connection lost, a picture that is there is left in peace.
    if (catalog.has_graphs && !(connectionLost && useGraphData.getState().study)) refresher.soon();
  }, [catalog, connectionLost]);

  useEffect(
    () =>
      useGraphSettings.subscribe((now, before) => {
        const names = ["graph", "worker", "step", "baseline"] as const;
        if (names.some((name) => now[name] !== before[name])) refresher.now();
      }),
    [],
  );
}
