import { create } from "zustand";
import { fetchRows } from "../../../api/debug";
import type { Job } from "../../../api/debugControl";
import { keyOf } from "../../../state/workers";
import { isStoppedByTrip } from "./target";

/** Each costs the server the opening of a capture. */
const MOST_ASKED = 64;

/** The keys of the workers that tripped only on what other workers sent them. */
export const useVictims = create<ReadonlySet<string>>(() => new Set());

let verdicts = new Map<string, boolean>();

async function isVictim(dump: string): Promise<boolean> {
  const { tensors } = await fetchRows({ dump, allowance: null }, { bad: true, limit: 1 });
  return tensors.at(0)?.node.includes("from_other_workers") === true;
}

/** Ranks share their gradients, so a fault in one trips them all. Their captures tell which it was. */
export async function findVictims(jobs: readonly Job[]): Promise<void> {
  const stopped = jobs.filter(isStoppedByTrip).slice(0, MOST_ASKED);
  const current = new Map<string, boolean>();
  const victims = new Set<string>();
  for (const job of stopped) {
    const pause = `${keyOf(job)} ${job.pid} ${job.debug?.pause}`;
    const dump = job.debug?.dump;
    // If this fails the worker has gone on, or the view says why its capture does not open.
    const verdict = verdicts.get(pause) ?? (dump ? await isVictim(dump).catch(() => null) : null);
    if (verdict !== null) current.set(pause, verdict);
    if (verdict) victims.add(keyOf(job));
  }
  verdicts = current;
  useVictims.setState(victims, true);
}
