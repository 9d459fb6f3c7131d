// How the graph's quantities and terms are written.

import type { DumpEntry } from "../../api/debug";
import type { Cost, GraphEntry } from "../../api/graph";
import { displayName } from "../../state/workspace";
import { formatBytes, formatCount } from "../../ui/format";

export type Measure = keyof Cost;

export const MEASURE_NAMES: Record<Measure, string> = { micros: "Time", bytes: "Memory" };

/** By role. */
export const ROLE_NAMES = ["Model", "Optimiser", "Saver", "Initialiser", "Summaries"];

/** PyTorch's optimiser is one op at the top. All the rest in that role is the backward pass. */
export function roleTitle(dialect: string, role: number, isInModel: boolean): string {
  const name = ROLE_NAMES[role];
  return dialect === "pytorch" && name === "Optimiser" && isInModel ? "Backward" : name;
}

/** By status. */
export const STATUSES = [
  { name: "ran", meaning: "The trace has statistics for it." },
  { name: "optimised", meaning: "The runtime rewrote the graph, and its work was done another way." },
  { name: "unrecorded", meaning: "An op that ran needed it, but the trace has no statistics for it." },
  { name: "not run", meaning: "The traced step did not need it." },
];

/** By source. */
export const SOURCES = [
  { name: "measured", meaning: "Measured: the trace shows it running there." },
  { name: "partition", meaning: "From a partition graph of the runtime." },
  { name: "log", meaning: "From the placement log." },
  { name: "inferred", meaning: "Inferred, from colocation or from the op that did its work." },
  { name: "requested", meaning: "Only a request. Nothing in the logs tells where it was placed." },
  { name: "unknown", meaning: "No trace, placement log or request tells." },
];

/** By rewrite. `by` leads to the name of the op that did the work. */
export const REWRITES: Record<string, { alone: string; by: string } | undefined> = {
  fused: { alone: "Fused into another op", by: "Fused into" },
  merged: { alone: "Merged with an equal op", by: "Merged into" },
  folded: { alone: "Folded into a constant", by: "Folded into" },
  fed: { alone: "Its value was fed", by: "Fed through" },
  inlined: { alone: "Its function was inlined", by: "Inlined as" },
  removed: { alone: "Removed as needless", by: "Removed in favour of" },
};

export function formatMicros(micros: number): string {
  const digits = (value: number) => String(Number(value.toPrecision(3)));
  if (micros >= 999_500) return `${digits(micros / 1e6)} s`;
  return micros >= 999.5 ? `${digits(micros / 1e3)} ms` : `${digits(micros)} µs`;
}

export function formatCost(measure: Measure, value: number): string {
  return measure === "micros" ? formatMicros(value) : formatBytes(value);
}

export function formatChange(measure: Measure, change: number): string {
  const sign = change > 0 ? "+" : "−";
  return change === 0 ? "±0" : sign + formatCost(measure, Math.abs(change));
}

export function formatShare(part: number, whole: number): string {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return percent > 0 && percent < 1 ? "<1%" : `${Math.round(percent)}%`;
}

/** A vector's length goes in brackets: a lone "?" would read as a shape that is not known. */
export function formatShape(shape: string): string {
  return /^(\d+|\?)$/.test(shape) ? `[${shape}]` : shape;
}

export function dumpTitle({ name, kind, run, worker, step }: DumpEntry): string {
  if (kind !== "capture" || run === null) return `${name} · ${kind}`;
  const atStep = `step ${formatCount(step ?? "?")}`;
  return graphTitle({
    run,
    name: worker === null ? `capture of ${atStep}` : `${worker}, paused at ${atStep}`,
  });
}

export function graphTitle({ run, name }: Pick<GraphEntry, "run" | "name">): string {
  const shown = run && displayName(run);
  const runTitle = shown === "." ? ". (top folder)" : shown;
  return [runTitle, name].filter(Boolean).join(" · ");
}
