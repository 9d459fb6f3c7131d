/** The ids of the runs whose points changed, or "all" when changes may have been missed. */
export type PointChange = ReadonlySet<number> | "all";

const listeners = new Set<(change: PointChange) => void>();

/** Changes bypass the stores: they come 25 times a second, and most concern nothing on the screen. */
export function onPointChange(listener: (change: PointChange) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function announceChange(change: PointChange): void {
  for (const listener of listeners) listener(change);
}
