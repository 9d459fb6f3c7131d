import { openJob } from "../state/debugLink";
import { isAlive, isPaused } from "../state/holds";
import { useJobs } from "../state/jobs";
import { keyOf, labelWorkers } from "../state/workers";
import { plural } from "./format";

/** Reminds whoever has left the Debug view that training waits for this page, or may come to. */
export function HoldNotice() {
  const { jobs, holds } = useJobs();
  const held = jobs?.filter((job) => isAlive(job) && holds.has(keyOf(job))) ?? [];
  if (!jobs || held.length === 0) return null;

  const paused = held.filter((job) => isPaused(job) && job.debug?.is_leased);
  const named = paused.length > 0 ? paused : held;
  const key = keyOf(named[0]);
  const who = named.length > 1 ? plural(named.length, "worker") : labelWorkers(jobs).get(key);
  if (paused.length === 0 && held.every(isPaused)) return null;
  return (
    <p className="notice" data-hold-notice>
      {paused.length > 0 ? `This page is holding ${who} paused.` : `This page is set to pause ${who}.`}
      <button type="button" className="link" onClick={() => openJob(key)}>
        Open the debugger
      </button>
    </p>
  );
}
