import { useSettings } from "./settings";
import { singleField } from "./urlFields";
import { createUrlStore } from "./urlStore";

export const DEBUG_VIEW = "debugger_v2";

/** What the Debug view looks at. Other views link to it without loading its code. */
export const useDebugLink = createUrlStore({
  /** Null leaves the choice to the view. */
  dump: singleField<string | null>(["dump"], null, String),
  /** Null means the root cause. */
  tensor: singleField<number | null>(["tensor"], null, (text) =>
    /^\d{1,15}$/.test(text) ? Number(text) : undefined,
  ),
  /** A worker's key. It counts only where no dump is named, and shows whatever that worker captures. */
  job: singleField<string | null>(["job"], null, String),
});

export function openDump(name: string, tensorId?: number): void {
  useDebugLink.setState({ dump: name, tensor: tensorId ?? null, job: null });
  useSettings.setState({ view: DEBUG_VIEW });
}

export function openJob(key: string): void {
  useDebugLink.setState({ dump: null, tensor: null, job: key });
  useSettings.setState({ view: DEBUG_VIEW });
}
