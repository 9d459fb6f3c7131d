import type { DumpEntry } from "../../../api/debug";
import type { Job } from "../../../api/debugControl";
import { isAlive, isPaused } from "../../../state/holds";
import { keyOf } from "../../../state/workers";

/** At most one is set. */
export interface Choice {
  dump: string | null;
  job: string | null;
}

/** What the view shows. */
export interface Target {
  choice: Choice;
  job: Job | null;
  /** Null for a job that has no capture at the moment. */
  dump: string | null;
  /** Changes whenever the dump's content does. */
  edition: string;
}

export const NO_CHOICE: Choice = { dump: null, job: null };

/** Newest first, without the passing captures of paused workers. */
export function savedDumps(dumps: readonly DumpEntry[]): DumpEntry[] {
  return dumps.filter(({ worker }) => worker === null).sort((a, b) => b.wall_time - a.wall_time);
}

/** Whether a condition stopped it where it now waits. */
export function isStoppedByTrip(job: Job): boolean {
  return isPaused(job) && (job.debug?.cause === "breakpoint" || job.debug?.cause === "break_on");
}

const NOBODY: ReadonlySet<string> = new Set();

/** `victims` come last, since their captures only point at other workers. */
export function likeliest(jobs: readonly Job[], dumps: readonly DumpEntry[], victims = NOBODY): Choice {
  const rank = (job: Job) => Number(victims.has(keyOf(job)));
  const alive = jobs.filter(isAlive).sort((a, b) => rank(a) - rank(b));
  const urgent =
    alive.find(isStoppedByTrip) ?? alive.find(isPaused) ?? alive.find((job) => job.debug?.tripped);
  const newest = savedDumps(dumps).at(0);
  if (!urgent && newest) return { dump: newest.name, job: null };
  const job = urgent ?? alive.find((job) => job.debug) ?? alive.at(0);
  return job ? { dump: null, job: keyOf(job) } : NO_CHOICE;
}

export function resolve(
  asked: Choice,
  jobs: readonly Job[],
  dumps: readonly DumpEntry[],
  victims = NOBODY,
): Target {
  const choice = asked.dump === null && asked.job === null ? likeliest(jobs, dumps, victims) : asked;
  const revisionOf = (dump: string | null) => dumps.find(({ name }) => name === dump)?.revision ?? "";
  // A paused worker's capture goes with the pause, so a link to it stands for the worker.
  const job = jobs.find((job) =>
    choice.dump === null ? keyOf(job) === choice.job : isPaused(job) && job.debug?.dump === choice.dump,
  );
  if (!job) return { choice, job: null, dump: choice.dump, edition: revisionOf(choice.dump) };

  const own = { choice: { dump: null, job: keyOf(job) }, job };
  if (isPaused(job) && job.debug?.dump)
    return { ...own, dump: job.debug.dump, edition: `${job.pid} ${job.debug.pause}` };
  const isBetweenPauses = isAlive(job) && (job.debug?.state === "pausing" || job.is_settled === false);
  const dump = isBetweenPauses ? null : (job.debug?.tripped?.dump ?? null);
  return { ...own, dump, edition: "" };
}
