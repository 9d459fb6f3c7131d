import { useEffect, useState } from "react";
import { afterFirstChart } from "../headStart";

let isOver = false;

/**
 * Whether the page's first chart is still to be the only card. Mounting a screenful of others takes longer
 * than fetching and painting that one. `hasChart` is null until the cards in sight are known.
 */
export function useFirstChartAlone(hasChart: boolean | null): boolean {
  const [isAlone, setIsAlone] = useState(!isOver);
  useEffect(() => {
    if (!isAlone || hasChart === null) return;
    isOver = true;
    if (hasChart) void afterFirstChart().then(() => setIsAlone(false));
    else setIsAlone(false);
  }, [isAlone, hasChart]);
  return isAlone && hasChart === true;
}
