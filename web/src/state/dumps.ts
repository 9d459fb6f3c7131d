// The list of dumps and captures, for the Debug view and those that link to it.

import { useEffect } from "react";
import { create } from "zustand";
import { type DumpEntry, fetchDumps } from "../api/debug";
import { describeError } from "../api/http";
import { Refresher } from "../api/refresher";
import { isInSight } from "../api/visibility";
import { useServer } from "./server";

/** No event tells of a new capture. */
const POLL_MS = 3000;

const NONE: readonly DumpEntry[] = [];

/** `dumps` is null until the first answer, and keeps the last one through an error. */
export const useDumpList = create<{ dumps: readonly DumpEntry[] | null; error: string | null }>(() => ({
  dumps: null,
  error: null,
}));

export const dumpRefresher = new Refresher(async () => {
  try {
    const dumps = await fetchDumps();
    const known = useDumpList.getState().dumps;
    const isSame = JSON.stringify(dumps) === JSON.stringify(known);
    useDumpList.setState({ dumps: isSame ? known : dumps, error: null });
  } catch (error) {
    useDumpList.setState({ error: describeError(error) });
  }
});

let readers = 0;
let timer: ReturnType<typeof setInterval> | undefined;

function poll(): void {
  const { catalog, connectionLost } = useServer.getState();
  if (catalog?.following && !connectionLost && isInSight()) dumpRefresher.soon();
}

function follow(): () => void {
  if (readers++ === 0) {
    dumpRefresher.soon();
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
  return useDumpList(({ dumps }) => (hasDebug && dumps) || NONE);
}
