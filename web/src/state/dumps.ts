// The list of dumps and captures, for the views that link to them.

import { useEffect } from "react";
import { create } from "zustand";
import { type DumpEntry, fetchDumps } from "../api/debug";
import { Refresher } from "../api/refresher";
import { isInSight } from "../api/visibility";
import { useServer } from "./server";

/** No event tells of a new capture. */
const POLL_MS = 3000;

const NONE: readonly DumpEntry[] = [];
const useList = create<readonly DumpEntry[]>(() => NONE);

const refresher = new Refresher(async () => {
  // The header tells of a lost connection, and the next turn tries again.
  const dumps = await fetchDumps().catch(() => useList.getState());
  if (JSON.stringify(dumps) !== JSON.stringify(useList.getState())) useList.setState(dumps, true);
});

let readers = 0;
let timer: ReturnType<typeof setInterval> | undefined;

function poll(): void {
  const { catalog, connectionLost } = useServer.getState();
  if (catalog?.following && !connectionLost && isInSight()) refresher.soon();
}

function follow(): () => void {
  if (readers++ === 0) {
    refresher.soon();
    timer = setInterval(poll, POLL_MS);
  }
  return () => {
    if (--readers === 0) clearInterval(timer);
  };
}

/** All readers share one request, and there is none while the logs have nothing to debug. */
export function useDumps(): readonly DumpEntry[] {
  const hasDebug = useServer((server) => server.catalog?.has_debug === true);
  useEffect(() => (hasDebug ? follow() : undefined), [hasDebug]);
  return useList((dumps) => (hasDebug ? dumps : NONE));
}
