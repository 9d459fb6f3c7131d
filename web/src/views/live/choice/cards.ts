import { SOURCES, type TensorEntry, type Worker } from "../../../api/live";
import { groupBy } from "../../../state/collections";
import { keyOf } from "../../../state/workers";

const WORKERS_SHOWN_BY_THEMSELVES = 6;

/** False if all that there is to see is its last frame. */
export function isWatchable({ state, cannot_watch }: Worker): boolean {
  return (state === "running" || state === "stalled") && cannot_watch === null;
}

/** A sweep leaves hundreds of finished workers, which must not crowd out those that train. */
export function chooseWorkers(workers: readonly Worker[], watched: ReadonlyMap<string, boolean>): Worker[] {
  const byThemselves = workers
    .filter((worker) => !watched.has(keyOf(worker)))
    .sort((a, b) => Number(isWatchable(b)) - Number(isWatchable(a)))
    .slice(0, WORKERS_SHOWN_BY_THEMSELVES);
  return workers.filter((worker) => watched.get(keyOf(worker)) ?? byThemselves.includes(worker));
}

export interface CardEntry {
  workerKey: string;
  tensor: TensorEntry;
}

/** By source, and then in the model's order, with the workers that share a name side by side. */
export function arrangeCards(
  offers: Iterable<[workerKey: string, tensors: readonly TensorEntry[]]>,
): CardEntry[] {
  const cards = [...offers].flatMap(([workerKey, tensors]) =>
    tensors.map((tensor) => ({ workerKey, tensor })),
  );
  const rank = ([card]: CardEntry[]) => SOURCES.indexOf(card.tensor.source);
  return [...groupBy(cards, ({ tensor }) => tensor.name).values()].sort((a, b) => rank(a) - rank(b)).flat();
}
