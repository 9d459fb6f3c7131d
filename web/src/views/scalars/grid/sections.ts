import { isBlank, matcher, type Search } from "../../../state/search";

export interface Section {
  /** Unique, whatever the tags are called. */
  key: string;
  title: string;
  tags: string[];
}

export const PINNED_KEY = "pinned";
export const MATCHES_KEY = "matches";
const TOP_LEVEL_KEY = "top";

/** Pinned cards come first. Then the matches of a search, or without one, a group for each prefix. */
export function findSections(tags: readonly string[], pinned: readonly string[], search: Search): Section[] {
  const pins = { key: PINNED_KEY, title: "Pinned", tags: pinned.filter((tag) => tags.includes(tag)) };
  const rest = isBlank(search)
    ? groupByPrefix(tags)
    : [{ key: MATCHES_KEY, title: "Matching tags", tags: tags.filter(matcher(search)) }];
  return [pins, ...rest].filter((section) => section.tags.length > 0);
}

function groupByPrefix(tags: readonly string[]): Section[] {
  const topLevel: Section = { key: TOP_LEVEL_KEY, title: "Top level", tags: [] };
  const groups = new Map<string, Section>();
  for (const tag of tags) {
    const slash = tag.indexOf("/", 1);
    if (slash < 0) {
      topLevel.tags.push(tag);
      continue;
    }
    const prefix = tag.slice(0, slash);
    const group = groups.get(prefix);
    if (group) group.tags.push(tag);
    else groups.set(prefix, { key: `${prefix}/`, title: prefix, tags: [tag] });
  }
  return [topLevel, ...groups.values()];
}
