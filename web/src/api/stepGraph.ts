// A step of a dump, as one more source of the graph routes.

import type { Allowance } from "./debug";
import { request } from "./http";

export interface RecordedStep {
  dump: string;
  /** Among the dump's steps. */
  index: number;
}

export function stepGraphId({ dump, index }: RecordedStep): string {
  return `step:${index}:${dump}`;
}

/** Null for the id of a logged graph. */
export function stepOfGraph(id: string | null): RecordedStep | null {
  const match = /^step:(\d+):(.*)$/s.exec(id ?? "");
  return match && { dump: match[2], index: Number(match[1]) };
}

/** From the least grave. */
export const Soundness = { notMeasured: 0, finite: 1, allowed: 2, inherited: 3, origin: 4 } as const;
/** A node's flaws are a sum of these. */
export const FlawBit = { nan: 1, negativeInfinity: 2, positiveInfinity: 4, unspecified: 8 } as const;
export const UNRECORDED_OP = "(not recorded)";

export interface HealthReply {
  version: string;
  step: {
    index: number;
    count: number;
    number: number;
    label: string;
    first_tensor: number;
    tensors: number;
    tensors_drawn: number;
  };
  /** The one that was applied. */
  allowance: Allowance;
  /** `tensor` is the one to look at, or -1. */
  nodes: { soundness: number[]; tensor: number[] };
  /** The node of the tensor that was asked for, or else of the first at fault. */
  focus: number | null;
  /** Of the path. */
  origin: { tensor: number; name: string; flaws: number; step_index: number; is_drawn: boolean } | null;
  /** The nodes are in order, from the origin on. */
  path: { nodes: number[]; edges: number[] };
}

/** What every request about a step's graph carries. Without an allowance, the capture's own holds. */
export function stepParams(tensor: number | null, allowance: Allowance | null): string[][] {
  const params = tensor === null ? [] : [["tensor", String(tensor)]];
  if (!allowance) return params;
  return [
    ...params,
    ["allow", allowance.ops],
    ["allow_negative_infinity", allowance.negative_infinity ? "1" : "0"],
  ];
}

export async function fetchHealth(graph: string, params: string[][]): Promise<HealthReply> {
  return (await request(`api/graph/health?${new URLSearchParams([["graph", graph], ...params])}`)).json();
}
