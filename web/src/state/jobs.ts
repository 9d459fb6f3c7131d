import { create } from "zustand";
import { type Control, fetchJobs, type Job, sendControl } from "../api/debugControl";
import { describeError } from "../api/http";
import { Refresher } from "../api/refresher";
import { tickSteadily } from "../api/steadyTicks";
import { type Hold, type Holds, hasLostBreakpoints, NO_HOLD, remainingHolds } from "./holds";
import { keyOf, newViewerId } from "./workers";

const RENEWAL_MS = 1500;
/** Servers behind one proxy share their storage. */
const STORAGE_KEY = `tensorglass-debug ${location.pathname}`;

/** A frame may be denied storage. A reload then starts afresh, and the old lease lapses. */
function recall(): { viewer: string; holds: Holds } {
  try {
    const { viewer, holds } = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "");
    return { viewer, holds: new Map(holds) };
  } catch {
    return { viewer: newViewerId(), holds: new Map() };
  }
}

function remember(holds: Holds): void {
  try {
    if (holds.size === 0) sessionStorage.removeItem(STORAGE_KEY);
    else sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ viewer, holds: [...holds] }));
  } catch {
    // As in `recall`.
  }
}

const recalled = recall();
export const { viewer } = recalled;

interface Jobs {
  /** Null until the first answer. */
  jobs: Job[] | null;
  error: string | null;
  holds: Holds;
}

/** The workers, and what this page has asked of them. It outlives the Debug view, as a pause must. */
export const useJobs = create<Jobs>(() => ({ jobs: null, error: null, holds: recalled.holds }));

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
  remember(holds);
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

/** Takes up the lease that the page had before it was reloaded. */
export function resumeHolds(): void {
  setHolds(recalled.holds);
  if (recalled.holds.size > 0) refreshJobs();
}
