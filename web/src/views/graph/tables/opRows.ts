import { type Cost, Source, Status } from "../../../api/graph";
import type { Facts } from "../data/facts";
import { opOf } from "../data/graph";
import type { Health } from "../health/health";
import { describeSoundness } from "../health/wording";
import { ancestorsOf, type Item, nodesOf } from "../outline/item";
import type { Outline } from "../outline/outline";
import { SOURCES, STATUSES } from "../wording";

export interface OpRow {
  name: string;
  op: string;
  device: string;
  source: string;
  isUnhonoured: boolean;
  status: string;
  soundness?: number;
  /** Null for an op without statistics, which is not the same as one that cost nothing. */
  cost: Cost | null;
  count: number | null;
  /** From the baseline. Null if it ran in neither step. */
  change: Cost | null;
}

function changeOf(now: Cost | null, before: Cost | null): Cost | null {
  if (!now && !before) return null;
  return {
    micros: (now?.micros ?? 0) - (before?.micros ?? 0),
    bytes: (now?.bytes ?? 0) - (before?.bytes ?? 0),
  };
}

function nodeRow({ graph }: Outline, facts: Facts, baseline: Facts | null, node: number): OpRow {
  const costIn = (step: Facts) =>
    step.analysis.nodes.status[node] === Status.ran ? step.costOf(node) : null;
  const { source, status, count } = facts.analysis.nodes;
  const rewrite = status[node] === Status.optimised && facts.notes.get(node)?.rewrite;
  const cost = costIn(facts);
  return {
    name: graph.nodes.name[node],
    op: opOf(graph, node),
    device: facts.describeDevice(node),
    source: SOURCES[source[node]].name,
    isUnhonoured: facts.unhonoured.has(node),
    status: facts.isTraced ? STATUSES[status[node]].name + (rewrite ? ` (${rewrite})` : "") : "",
    cost,
    count: cost && count[node],
    change: baseline && changeOf(cost, costIn(baseline)),
  };
}

function addedRow(facts: Facts, baseline: Facts | null, name: string): OpRow {
  const costIn = (step: Facts) => (step.addedOps.has(name) ? step.costOfAdded(name) : null);
  const entries = facts.addedOps.get(name) ?? [];
  const cost = costIn(facts);
  return {
    name,
    op: (entries.at(0) ?? baseline?.addedOps.get(name)?.[0])?.op ?? "",
    device: entries.map(({ device }) => facts.deviceNames[device]).join(", "),
    source: cost ? SOURCES[Source.measured].name : "",
    isUnhonoured: false,
    status: cost ? "ran (added)" : "not run (added)",
    cost,
    count: cost && entries.reduce((sum, { count }) => sum + count, 0),
    change: baseline && changeOf(cost, costIn(baseline)),
  };
}

/** The nodes of a group, then the ops that the runtime added to it in either step. They add up to its totals. */
export function opRowsOf(outline: Outline, group: Item, facts: Facts, baseline: Facts | null): OpRow[] {
  const isInGroup = (item: Item) => item === group || ancestorsOf(item).includes(group);
  const added = [...facts.analysis.added_ops, ...(baseline?.analysis.added_ops ?? [])]
    .filter(({ scope }) => isInGroup(outline.itemOfScope(scope)))
    .map(({ name }) => name);
  const nodes = nodesOf(group).sort((a, b) => a - b);
  return [
    ...nodes.map((node) => nodeRow(outline, facts, baseline, node)),
    ...[...new Set(added)].map((name) => addedRow(facts, baseline, name)),
  ];
}

/** A recorded step has no statuses. Its nodes' health takes their place. */
export function healthRowsOf(outline: Outline, group: Item, facts: Facts, health: Health): OpRow[] {
  return nodesOf(group)
    .sort((a, b) => a - b)
    .map((node) => {
      const soundness = health.soundnessOf(node);
      const status = describeSoundness(soundness, outline.graph.nodes.flaws?.[node] ?? 0);
      return { ...nodeRow(outline, facts, null, node), source: "", status, soundness };
    });
}

/** What the table's search looks through. */
export function searchableText({ name, op, device, source, status, isUnhonoured }: OpRow): string {
  return `${name} ${op} ${device} ${source} ${status}${isUnhonoured ? " not honoured" : ""}`;
}
