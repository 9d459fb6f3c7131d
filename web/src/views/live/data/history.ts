import type { Frame } from "../../../api/live";

export const HISTORY_LIMITS = { bytes: 200e6, frames: 600 };
const RATE_SPAN_MS = 2000;

/** The frames of all workers are in one list, in the order of their arrival. */
export interface Moment {
  workerKey: string;
  frame: Frame;
  /** In milliseconds. It also identifies the moment, so it ascends strictly. */
  time: number;
}

function withinLimits(history: Moment[], limits: typeof HISTORY_LIMITS): Moment[] {
  let bytes = history.reduce((sum, { frame }) => sum + frame.bytes, 0);
  let first = 0;
  while (first < history.length - 1 && (bytes > limits.bytes || history.length - first > limits.frames)) {
    bytes -= history[first++].frame.bytes;
  }
  return history.slice(first);
}

/** A step that is drawn again, as after a zoom, replaces its earlier drawing. */
export function withFrame(history: readonly Moment[], arrived: Moment, limits = HISTORY_LIMITS): Moment[] {
  const index = history.findLastIndex(({ workerKey }) => workerKey === arrived.workerKey);
  const last = history[index] as Moment | undefined;
  if (last?.frame.step === arrived.frame.step && last.frame.session === arrived.frame.session) {
    return withinLimits(history.with(index, { ...last, frame: arrived.frame }), limits);
  }
  const time = Math.max(arrived.time, (history.at(-1)?.time ?? -1) + 0.001);
  return withinLimits([...history, { ...arrived, time }], limits);
}

/** What a worker showed at a time, or the oldest that is kept of it. */
export function frameAt(history: readonly Moment[], key: string, time: number): Frame | undefined {
  const isOwn = (moment: Moment) => moment.workerKey === key;
  return (history.findLast((moment) => isOwn(moment) && moment.time <= time) ?? history.find(isOwn))?.frame;
}

/** Frames a second, of late. It sinks once a frame is overdue. */
export function achievedRate(history: readonly Moment[], key: string, now: number): number {
  const times = history.filter(({ workerKey }) => workerKey === key).map(({ time }) => time);
  const recent = times.filter((time, index) => time >= now - RATE_SPAN_MS || index >= times.length - 2);
  const gaps = recent.length - 1;
  if (gaps < 1) return 0;
  const span = recent[gaps] - recent[0];
  return (1000 * gaps) / Math.max(span, now - span / gaps - recent[0]);
}
