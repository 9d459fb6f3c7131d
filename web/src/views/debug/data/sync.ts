import { useEffect } from "react";
import { Refresher } from "../../../api/refresher";
import { isInSight, onSightChange } from "../../../api/visibility";
import { dumpRefresher } from "../../../state/dumps";
import { refreshJobs, useJobs } from "../../../state/jobs";
import { findVictims } from "./victims";

const PERIOD_MS = 1000;
/** While a worker is about to answer. */
const EAGER_PERIOD_MS = 100;

const victimFinder = new Refresher(() => findVictims(useJobs.getState().jobs ?? []));

function isAnswerDue(): boolean {
  const { jobs, error } = useJobs.getState();
  if (!jobs || error !== null) return false;
  return jobs.some(
    ({ state, is_settled, debug }) =>
      state === "running" && (is_settled === false || debug?.state === "pausing"),
  );
}

function startSync(): () => void {
  function refresh() {
    if (!isInSight()) return;
    dumpRefresher.soon();
    refreshJobs();
  }
  dumpRefresher.now();
  refreshJobs();
  const timers = [
    setInterval(refresh, PERIOD_MS),
    setInterval(() => isInSight() && isAnswerDue() && refreshJobs(), EAGER_PERIOD_MS),
  ];
  const subscriptions = [
    onSightChange(refresh),
    useJobs.subscribe(({ jobs }, previous) => jobs !== previous.jobs && victimFinder.soon()),
  ];
  return () => {
    for (const timer of timers) clearInterval(timer);
    for (const unsubscribe of subscriptions) unsubscribe();
  };
}

/** Follows the jobs and the dumps for as long as the view is open. */
export function useDebugSync(): void {
  useEffect(startSync, []);
}
