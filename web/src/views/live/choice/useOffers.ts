import { useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import type { TensorEntry, Worker } from "../../../api/live";
import { keyOf } from "../../../state/workers";
import { useFrames } from "../data/frames";
import { useLiveData } from "../data/store";
import { arrangeCards, type CardEntry } from "./cards";

/**
 * A card for each tensor of a worker that trains. They stay when it ends, so that nothing moves under the
 * viewer's eyes. A worker that had ended before has cards for its last frame alone.
 */
export function useOffers(shown: readonly Worker[]): CardEntry[] {
  const catalogues = useLiveData((data) => data.catalogues);
  // The list of workers is new every second, and frames more often. Neither may rebuild thousands of cards.
  const keys = useLiveData(useShallow(() => shown.map(keyOf)));
  const lastFrames = useFrames(
    useShallow(({ latest }) =>
      keys.map((key) => (catalogues.get(key)?.wasWatchable ? null : latest.get(key))),
    ),
  );
  return useMemo(() => {
    const offers = keys.map((key, index): [string, TensorEntry[]] => {
      const tensors = catalogues.get(key)?.tensors ?? [];
      const lastFrame = lastFrames[index];
      return [key, lastFrame === null ? tensors : tensors.filter(({ name }) => lastFrame?.tiles.has(name))];
    });
    return arrangeCards(offers);
  }, [keys, catalogues, lastFrames]);
}
