import { jumpTo } from "./jumps";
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
  jumpTo(DEBUG_VIEW);
  useDebugLink.setState({ dump: name, tensor: tensorId ?? null, job: null });
}

export function openJob(key: string): void {
  jumpTo(DEBUG_VIEW);
  useDebugLink.setState({ dump: null, tensor: null, job: key });
}
