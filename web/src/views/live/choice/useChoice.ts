import { useMemo } from "react";
import { matcher } from "../../../state/search";
import { useLiveSettings } from "../settings";
import type { CardEntry } from "./cards";
import { isTicked } from "./rules";

export interface Choice {
  /** The names that the sources and the search let through. */
  names: string[];
  ticked: ReadonlySet<string>;
  cards: CardEntry[];
}

export function useChoice(offers: readonly CardEntry[]): Choice {
  const search = useLiveSettings((settings) => settings.tensorSearch);
  const hiddenSources = useLiveSettings((settings) => settings.hiddenSources);
  const rules = useLiveSettings((settings) => settings.tensorRules);
  const { matching, names } = useMemo(() => {
    const matches = matcher(search);
    const matching = offers.filter(
      ({ tensor }) => !hiddenSources.includes(tensor.source) && matches(tensor.name),
    );
    return { matching, names: [...new Set(matching.map(({ tensor }) => tensor.name))] };
  }, [offers, search, hiddenSources]);
  return useMemo(() => {
    const ticked = new Set(names.filter((name) => isTicked(rules, name)));
    return { names, ticked, cards: matching.filter(({ tensor }) => ticked.has(tensor.name)) };
  }, [matching, names, rules]);
}
