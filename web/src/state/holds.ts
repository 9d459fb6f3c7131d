import type { Condition, Job } from "../api/debugControl";
import { keyOf } from "./workers";

/** What this page has asked of one worker. It keeps a lease for as long as it has any hold. */
export interface Hold {
  /** From a command until the worker runs freely again. */
  isSteering: boolean;
  breakpoints: readonly Condition[];
  /** The nodes whose values are kept first. */
  kept: readonly string[];
}

/** By worker. */
export type Holds = ReadonlyMap<string, Hold>;

export const NO_HOLD: Hold = { isSteering: false, breakpoints: [], kept: [] };

export function isAlive({ state }: Job): boolean {
  return state === "running" || state === "stalled";
}

export function isPaused(job: Job): boolean {
  return isAlive(job) && job.debug?.state === "paused";
}

/** Paused, or on its way to a pause. */
export function isRestrained(job: Job): boolean {
  if (!isAlive(job) || !job.debug) return false;
  return job.debug.state !== "running" || job.debug.pauses_at !== null;
}

/** Drops what no longer has any effect. */
export function remainingHolds(holds: Holds, jobs: readonly Job[]): Holds {
  const remaining = new Map<string, Hold>();
  for (const [key, hold] of holds) {
    const job = jobs.find((job) => keyOf(job) === key);
    // A server that has just started has yet to find its workers.
    if (!job) remaining.set(key, hold);
    if (!job || !isAlive(job)) continue;

    const isInHand = job.is_settled === false || isRestrained(job);
    // A pause outlives the breakpoint that caused it.
    const wasStopped = hold.breakpoints.length > 0 && job.debug?.cause === "breakpoint";
    const isSteering = isInHand && (hold.isSteering || wasStopped);
    if (isSteering || hold.breakpoints.length > 0 || (isInHand && hold.kept.length > 0))
      remaining.set(key, { ...hold, isSteering });
  }
  return remaining;
}

/** So it is after the lease lapsed, as when the computer slept, or after the server was restarted. */
export function hasLostBreakpoints(job: Job, hold: Hold, viewer: string): boolean {
  if (hold.breakpoints.length === 0 || !job.debug || job.cannot_control || job.is_settled === false)
    return false;
  return !job.debug.breakpoints.some((breakpoint) => breakpoint.viewer === viewer);
}
