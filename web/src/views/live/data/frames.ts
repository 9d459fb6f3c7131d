import { create } from "zustand";
import type { Frame } from "../../../api/live";
import { withEntry } from "../../../state/collections";
import { frameAt, type Moment, withFrame } from "./history";

interface Frames {
  latest: ReadonlyMap<string, Frame>;
  history: readonly Moment[];
  /** The time that was scrubbed to. Null shows the latest. */
  position: number | null;
}

/** Changes with every frame, so select little from it. */
export const useFrames = create<Frames>(() => ({ latest: new Map(), history: [], position: null }));

export function receiveFrame(workerKey: string, frame: Frame): void {
  useFrames.setState(({ latest, history }) => ({
    latest: withEntry(latest, workerKey, frame),
    history: withFrame(history, { workerKey, frame, time: performance.now() }),
  }));
}

export function forgetFrames(key: string): void {
  useFrames.setState(({ latest, history }) => ({
    latest: withEntry(latest, key, null),
    history: history.filter(({ workerKey }) => workerKey !== key),
  }));
}

export function shownFrame({ latest, history, position }: Frames, key: string): Frame | undefined {
  return (position === null ? undefined : frameAt(history, key, position)) ?? latest.get(key);
}
