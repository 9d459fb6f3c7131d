import type { Finding } from "./findings";
import { request } from "./http";

export interface GraphEntry {
  id: string;
  /** Null for a graph file. */
  run: string | null;
  /** A tag or a file's name; empty for the run's own graph. */
  name: string;
  format: "graph" | "function" | "keras" | "file";
  version: string;
}

export interface Trace {
  id: string;
  run: string;
  tag: string;
  step: number;
  worker: string;
}

/** Columns. Nodes, scopes and edges are referred to by index. */
export interface Structure {
  version: string;
  dialect: "tensorflow" | "keras" | "pytorch" | "recorded";
  ops: string[];
  requests: string[];
  nodes: {
    name: string[];
    op: number[];
    scope: number[];
    role: number[];
    request: number[];
    shapes: string[][];
    /** Only in a recorded step: how many executions each stands for, and their tensors' flaws. */
    runs?: number[];
    flaws?: number[];
  };
  /** Scope 0 is the root, and the others follow their parents. */
  scopes: { name: string[]; parent: number[] };
  edges: { from: number[]; to: number[]; slot: number[] };
  missing_inputs: { node: number; name: string }[];
  /** Oldest first. */
  traces: Trace[];
}

export const CONTROL_SLOT = -1;
export const MODEL_ROLE = 0;
export const Source = { measured: 0, partition: 1, log: 2, inferred: 3, requested: 4, unknown: 5 } as const;
export const Status = { untraced: -1, ran: 0, optimised: 1, unrecorded: 2, notRun: 3 } as const;

export interface Cost {
  micros: number;
  bytes: number;
}

export interface Device extends Cost {
  name: string;
  task: string;
  /** False for a device that is known only from a request. */
  used: boolean;
  /** True for another name of a device that is also listed. */
  is_alias: boolean;
  nodes: number;
  ops_run: number;
  busy_micros: number;
}

export interface Note {
  node: number;
  rewrite: string;
  by: string;
  ran_as: string;
  shapes: string[];
}

export interface Share extends Cost {
  node: number;
  device: number;
  count: number;
}

export interface AddedOp extends Cost {
  name: string;
  op: string;
  scope: number;
  device: number;
  count: number;
}

export interface Transfer {
  tensor: string;
  node: number;
  from: number;
  to: number;
  bytes: number | null;
  micros: number | null;
  count: number;
}

export interface Analysis {
  version: string;
  step_micros: number;
  devices: Device[];
  nodes: Record<"device" | "source" | "status" | "micros" | "bytes" | "count", number[]>;
  notes: Note[];
  shares: Share[];
  unhonoured: number[];
  crossing_edges: number[];
  added_ops: AddedOp[];
  transfers: Transfer[];
}

export interface Attribute {
  name: string;
  value: string;
}

async function get<Reply>(route: string, params: string[][]): Promise<Reply> {
  return (await request(`${route}?${new URLSearchParams(params)}`)).json();
}

export async function fetchGraphs(): Promise<GraphEntry[]> {
  const reply: { graphs: GraphEntry[] } = await (await request("api/graphs")).json();
  return reply.graphs;
}

export function fetchStructure(graph: string, params: string[][] = []): Promise<Structure> {
  return get("api/graph/structure", [["graph", graph], ...params]);
}

export async function fetchGraphFindings(graph: string, params: string[][] = []): Promise<Finding[]> {
  return (await get<{ findings: Finding[] }>("api/graph/findings", [["graph", graph], ...params])).findings;
}

export function fetchAnalysis(
  graph: string,
  traces: readonly Trace[],
  params: string[][] = [],
): Promise<Analysis> {
  return get("api/graph/analysis", [["graph", graph], ...traces.map(({ id }) => ["trace", id]), ...params]);
}

export async function fetchAttributes(graph: string, node: number): Promise<Attribute[]> {
  const reply = await get<{ attributes: Attribute[] }>("api/graph/node", [
    ["graph", graph],
    ["node", String(node)],
  ]);
  return reply.attributes;
}
