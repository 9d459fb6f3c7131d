// Small graphs and analyses for the unit tests.

import { type Analysis, CONTROL_SLOT, type Device, Source, Status, type Structure } from "../api/graph";
import { Facts } from "../views/graph/data/facts";
import { type Graph, indexGraph } from "../views/graph/data/graph";
import { buildScene } from "../views/graph/layout/scene";
import { solve } from "../views/graph/layout/solve";
import type { Item } from "../views/graph/outline/item";
import { opennessOf } from "../views/graph/outline/openness";
import { Outline } from "../views/graph/outline/outline";
import { Tallies } from "../views/graph/outline/tally";
import type { Exhibit } from "../views/graph/useExhibit";

export const Role = { model: 0, optimiser: 1, saver: 2, initialiser: 3, summary: 4 } as const;

export interface NodeSample {
  name: string;
  op: string;
  /** A control input begins with "^". */
  inputs: string[];
  role?: number;
  shape?: string;
}

export function node(name: string, op: string, ...inputs: string[]): NodeSample {
  return { name, op, inputs };
}

export function inRole(role: number, ...nodes: NodeSample[]): NodeSample[] {
  return nodes.map((sample) => ({ ...sample, role }));
}

/** Each op takes the one before it. */
export function chain(names: readonly string[], opAt: (index: number) => string): NodeSample[] {
  return names.map((name, index) => node(name, opAt(index), ...names.slice(Math.max(index - 1, 0), index)));
}

/** Scopes come from the slashes in the names. */
export function graphOf(samples: readonly NodeSample[]): Graph {
  const scopes: Structure["scopes"] = { name: [""], parent: [-1] };
  const scopeIndex = new Map([["", 0]]);
  function scopeAround(name: string): number {
    const scope = name.slice(0, Math.max(name.lastIndexOf("/"), 0));
    if (!scopeIndex.has(scope)) {
      const parent = scopeAround(scope);
      scopes.parent.push(parent);
      scopeIndex.set(scope, scopes.name.push(scope) - 1);
    }
    return scopeIndex.get(scope) ?? 0;
  }

  const nodeIndex = new Map(samples.map(({ name }, index) => [name, index]));
  const edges: Structure["edges"] = { from: [], to: [], slot: [] };
  const missing: Structure["missing_inputs"] = [];
  samples.forEach(({ inputs }, to) => {
    for (const input of inputs) {
      const from = nodeIndex.get(input.replace("^", ""));
      if (from === undefined) {
        missing.push({ node: to, name: input });
        continue;
      }
      edges.from.push(from);
      edges.to.push(to);
      edges.slot.push(input.startsWith("^") ? CONTROL_SLOT : 0);
    }
  });

  const ops = [...new Set(samples.map(({ op }) => op))];
  const nodes = {
    name: samples.map(({ name }) => name),
    op: samples.map(({ op }) => ops.indexOf(op)),
    scope: samples.map(({ name }) => scopeAround(name)),
    role: samples.map(({ role }) => role ?? Role.model),
    request: samples.map(() => -1),
    shapes: samples.map(({ shape }) => [shape ?? ""]),
  };
  const dialect = ops.some((op) => /^(aten|torch)::/.test(op)) ? "pytorch" : "tensorflow";
  const unused = { requests: [], traces: [] };
  const structure = { version: "1", ops, nodes, scopes, edges, missing_inputs: missing, ...unused };
  return indexGraph("sample", { ...structure, dialect });
}

export function outlineOf(samples: readonly NodeSample[], inlinedRoles: string[] = []): Outline {
  return new Outline(graphOf(samples), inlinedRoles);
}

export const labelsOf = (items: readonly Item[]) => items.map(({ label }) => label);

export function groupOf(outline: Outline, key: string): Item {
  const group = outline.group(key);
  if (!group) throw new Error(`The outline has no ${key}.`);
  return group;
}

export function device(name: string, rest: Partial<Device> = {}): Device {
  const work = { nodes: 1, ops_run: 1, micros: 100, busy_micros: 100, bytes: 0 };
  return { name: `/job:localhost/device:${name}`, task: "", used: true, is_alias: false, ...work, ...rest };
}

type Outcome = Partial<Record<keyof Analysis["nodes"], number>>;

/** A node with an outcome ran once on the first device, unless that says otherwise. The others did not run. */
export function factsOf(
  graph: Graph,
  outcomes: Record<string, Outcome>,
  rest: Partial<Analysis> = {},
): Facts {
  const idle = { device: -1, source: Source.unknown, status: Status.notRun, micros: 0, bytes: 0, count: 0 };
  const ran = { ...idle, device: 0, source: Source.measured, status: Status.ran, count: 1 };
  const rows = graph.nodes.name.map((name) => (outcomes[name] ? { ...ran, ...outcomes[name] } : idle));
  const columns = Object.keys(idle).map((key) => [key, rows.map((row) => row[key as keyof Outcome])]);
  return new Facts({
    version: graph.version,
    step_micros: 1000,
    devices: [device("CPU:0"), device("GPU:0")],
    nodes: Object.fromEntries(columns),
    notes: [],
    shares: [],
    unhonoured: [],
    crossing_edges: [],
    added_ops: [],
    transfers: [],
    ...rest,
  });
}

export function sceneOf(outline: Outline, opened: string[] = []) {
  return buildScene({ outline, isOpen: opennessOf(opened, []), solve: async (problem) => solve(problem) });
}

export async function exhibitOf(
  outline: Outline,
  facts: Facts | null = null,
  baseline: Facts | null = null,
): Promise<Exhibit> {
  const [tallies, baselineTallies] = [facts, baseline].map((step) => step && new Tallies(outline, step));
  const scene = await sceneOf(outline);
  return { graph: outline.graph, outline, scene, facts, baseline, tallies, baselineTallies };
}

/** Two layers between an input and a loss, with every kind of plumbing. */
export const TRAINING: NodeSample[] = [
  { ...node("x", "Placeholder"), shape: "?×4" },
  node("hidden/kernel", "VariableV2"),
  node("hidden/MatMul", "MatMul", "x", "hidden/kernel"),
  node("hidden/Relu", "Relu", "hidden/MatMul"),
  node("logits/kernel", "VariableV2"),
  node("logits/MatMul", "MatMul", "hidden/Relu", "logits/kernel"),
  node("axis", "Const"),
  node("loss", "Mean", "logits/MatMul", "axis"),
  ...inRole(Role.initialiser, node("hidden/Assign", "Assign", "hidden/kernel")),
  ...inRole(
    Role.optimiser,
    node("train/gradient", "MatMul", "loss", "hidden/Relu"),
    node("train/update", "ApplyAdam", "hidden/kernel", "train/gradient"),
  ),
  ...inRole(Role.saver, node("save", "SaveV2", "hidden/kernel", "logits/kernel")),
  ...inRole(Role.summary, node("loss_summary", "ScalarSummary", "loss")),
];
