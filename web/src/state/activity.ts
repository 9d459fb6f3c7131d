import { create } from "zustand";

/** Writers flush every two minutes by default, so a running job can be silent for that long. */
const QUIET_AFTER_MS = 150_000;
const SWEEP_MS = 5000;

const lastChangeMs = new Map<number, number>();
let sweepTimer: ReturnType<typeof setTimeout> | undefined;

/** The ids of the runs that received points lately. */
export const useActiveRuns = create<ReadonlySet<number>>(() => new Set());

function publish(): void {
  useActiveRuns.setState(new Set(lastChangeMs.keys()), true);
}

function sweep(): void {
  const activeBefore = lastChangeMs.size;
  for (const [id, changedMs] of lastChangeMs) {
    if (performance.now() - changedMs > QUIET_AFTER_MS) lastChangeMs.delete(id);
  }
  if (lastChangeMs.size !== activeBefore) publish();
  sweepTimer = lastChangeMs.size > 0 ? setTimeout(sweep, SWEEP_MS) : undefined;
}

export function noteActivity(runIds: readonly number[]): void {
  const activeBefore = lastChangeMs.size;
  for (const id of runIds) lastChangeMs.set(id, performance.now());
  if (lastChangeMs.size === activeBefore) return;
  publish();
  if (sweepTimer === undefined) sweepTimer = setTimeout(sweep, SWEEP_MS);
}

export function forgetActivity(): void {
  lastChangeMs.clear();
  publish();
}
