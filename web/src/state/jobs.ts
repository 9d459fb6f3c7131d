import { create } from "zustand";
import { type Control, fetchJobs, type Job, sendControl } from "../api/debugControl";
import { describeError } from "../api/http";
import { Refresher } from "../api/refresher";
import { tickSteadily } from "../api/steadyTicks";
import { handOver, takeOver, withdraw } from "./handover";
import { type Hold, type Holds, hasLostBreakpoints, NO_HOLD, remainingHolds } from "./holds";
import { keyOf, newViewerId } from "./workers";

const RENEWAL_MS = 1500;

const inherited = takeOver() ?? { viewer: newViewerId(), holds: new Map() };
export const { viewer } = inherited;

interface Jobs {
  /** Null until the first answer. */
  jobs: Job[] | null;
  error: string | null;
  holds: Holds;
}

/** The workers, and what this page has asked of them. It outlives the Debug view, as a pause must. */
export const useJobs = create<Jobs>(() => ({ jobs: null, error: null, holds: inherited.holds }));

let queue: Promise<unknown> = Promise.resolve();

/** One at a time, so that no answer from before a command is taken for the state after it. */
function inTurn(task: () => Promise<void>): Promise<void> {
  const done = queue.then(task);
  queue = done.catch(() => {});
  return done;
}

let stopRenewing: (() => void) | undefined;

function setHolds(holds: Holds): void {
  useJobs.setState({ holds });
  if (holds.size > 0) stopRenewing ??= tickSteadily(refreshJobs, RENEWAL_MS);
  else {
    stopRenewing?.();
    stopRenewing = undefined;
  }
}

async function accept(jobs: Job[], asked: Holds): Promise<void> {
  const holds = remainingHolds(asked, jobs);
  useJobs.setState({ jobs, error: null });
  setHolds(holds);
  const workers = jobs.filter((job) => asked.has(keyOf(job)) && !holds.has(keyOf(job)));
  // If this fails, the lease lapses by itself.
  if (workers.length > 0) await sendControl(viewer, { workers, release: true }).catch(() => {});
}

async function poll(): Promise<void> {
  const { holds } = useJobs.getState();
  const jobs = holds.size > 0 ? await sendControl(viewer, { workers: [] }) : await fetchJobs();
  await accept(jobs, holds);
  for (const job of jobs) {
    const hold = useJobs.getState().holds.get(keyOf(job));
    if (hold && hasLostBreakpoints(job, hold, viewer))
      await sendControl(viewer, { workers: [job], breakpoints: hold.breakpoints });
  }
}

const refresher = new Refresher(() =>
  inTurn(poll).catch((error) => useJobs.setState({ error: describeError(error) })),
);

export function refreshJobs(): void {
  refresher.now();
}

/** Sends a control, and if the server takes it, notes what its workers are now held for. Rejects otherwise. */
export function control(asked: Control, change: Partial<Hold>): Promise<void> {
  return inTurn(async () => {
    const jobs = await sendControl(viewer, asked);
    const holds = new Map(useJobs.getState().holds);
    for (const key of asked.workers.map(keyOf)) holds.set(key, { ...(holds.get(key) ?? NO_HOLD), ...change });
    await accept(jobs, holds);
  });
}

/** Takes up the lease that the page had before it was reloaded, and will pass it on likewise. */
export function resumeHolds(): void {
  window.addEventListener("pagehide", () => handOver({ viewer, holds: useJobs.getState().holds }));
  window.addEventListener("pageshow", () => withdraw(viewer));
  setHolds(inherited.holds);
  if (inherited.holds.size > 0) refreshJobs();
}
