import { useEffect } from "react";
import { create } from "zustand";
import { type DumpEntry, fetchDumps } from "../../../api/debug";
import { describeError } from "../../../api/http";
import { Refresher } from "../../../api/refresher";
import { isInSight, onSightChange } from "../../../api/visibility";
import { refreshJobs, useJobs } from "../../../state/jobs";
import { findVictims } from "./victims";

const PERIOD_MS = 1000;
/** While a worker is about to answer. */
const EAGER_PERIOD_MS = 100;

export const useDumpList = create<{ dumps: DumpEntry[] | null; error: string | null }>(() => ({
  dumps: null,
  error: null,
}));

const refresher = new Refresher(async () => {
  try {
    useDumpList.setState({ dumps: await fetchDumps(), error: null });
  } catch (error) {
    useDumpList.setState({ error: describeError(error) });
  }
});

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
    refresher.soon();
    refreshJobs();
  }
  refresher.now();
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
    refresher.cancel();
  };
}

/** Follows the jobs and the dumps for as long as the view is open. */
export function useDebugSync(): void {
  useEffect(startSync, []);
}
