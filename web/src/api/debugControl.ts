import { request, requestWithJson } from "./http";
import type { Worker, WorkerName } from "./live";

export const TESTS = ["non_finite", "min", "max", "mean", "std", "norm", "scalar"] as const;

export interface Condition {
  test: (typeof TESTS)[number];
  /** A regex. */
  name?: string;
  above?: number | null;
  below?: number | null;
  among?: "results" | "ops";
}

export type Command =
  { action: "pause" | "continue" } | { action: "step"; count: number } | { action: "run_to"; step: number };

export interface DebugState {
  state: "running" | "pausing" | "paused";
  mode: "train" | "eval";
  step: string | null;
  batch: number | null;
  pauses_at: string | null;
  /** Grows with each capture of a pause. */
  pause: number;
  cause: "start" | "viewer" | "breakpoint" | "break_on" | null;
  reason: string;
  /** Whether the pause ends with a viewer's lease. */
  is_leased: boolean;
  dump: string | null;
  /** Those with no viewer are the trainer's own. */
  breakpoints: (Condition & { viewer: string | null })[];
  tripped: { step: string; reason: string; dump: string | null } | null;
  framework: string;
  detail: string;
  problem: string | null;
}

export interface Job extends Pick<Worker, "run" | "worker" | "state" | "step" | "host" | "pid"> {
  cannot_control: string | null;
  debug: DebugState | null;
  /** False until it has taken this viewer's last command and breakpoints. */
  is_settled?: boolean;
}

export interface Control {
  workers: WorkerName[];
  command?: Command;
  breakpoints?: readonly Condition[];
  keep?: string;
  release?: true;
}

/** Shorter than a lease, so that one request that hangs does not cost it. */
const patience = () => AbortSignal.timeout(7000);

export async function fetchJobs(): Promise<Job[]> {
  return (await (await request("api/debug/workers", { signal: patience() })).json()).workers;
}

/** Also renews all of the viewer's leases. */
export async function sendControl(viewer: string, control: Control): Promise<Job[]> {
  const workers = control.workers.map(({ run, worker }) => ({ run, worker }));
  const json = JSON.stringify({ ...control, viewer, workers });
  return (await (await requestWithJson("api/debug/control", json, { signal: patience() })).json()).workers;
}
