// Passes a page's holds to the page that a reload puts in its place.
//
// The frames of a tab share their session storage, and a duplicated tab gets a copy. So the holds are there
// only between two pages: two that lived as one viewer would undo each other's breakpoints.

import type { Holds } from "./holds";

/** Servers behind one proxy share their storage. */
const PREFIX = `tensorglass-debug ${location.pathname} `;
/** A page that comes later is no reload, and must not bring forgotten breakpoints back. */
const LONGEST_RELOAD_MS = 60_000;

interface Lease {
  viewer: string;
  holds: Holds;
}

/** A frame may be denied storage. A reload then starts afresh, and the old lease lapses. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

export function handOver({ viewer, holds }: Lease): void {
  if (holds.size === 0) return;
  const text = JSON.stringify({ viewer, holds: [...holds], time: Date.now() });
  withStorage((storage) => storage.setItem(PREFIX + viewer, text));
}

/** For a page that comes back from the browser's cache. */
export function withdraw(viewer: string): void {
  withStorage((storage) => storage.removeItem(PREFIX + viewer));
}

export function takeOver(): Lease | undefined {
  return withStorage((storage) => {
    for (const key of Object.keys(storage).filter((key) => key.startsWith(PREFIX))) {
      const text = storage.getItem(key) ?? "";
      storage.removeItem(key);
      const { viewer, holds, time } = JSON.parse(text);
      if (Date.now() - time < LONGEST_RELOAD_MS) return { viewer, holds: new Map(holds) };
    }
    return undefined;
  });
}
