// Shortens a list of siblings: repeated blocks become a stack, and what is still too long is cut into parts.

import { groupBy } from "../../../state/collections";
import { findRanks } from "../layout/ranks";
import { type Item, makeGroup } from "./item";
import type { LinkFinder } from "./links";

const FEWEST_REPEATS = 4;

/** Bounds the work of opening any box, whatever the graph. */
export const MOST_CHILDREN = 400;
const SMALLEST_PART = 100;

interface Numbered {
  position: number;
  before: string;
  number: number;
  after: string;
}

/** Splits a label at its last number. `dense` counts as `dense_0`, as frameworks name them. */
function numbered({ label }: Item, position: number): Numbered {
  // An op that stands for its scope, as `dense_1/MatMul` may, goes by the scope's name.
  const slash = label.indexOf("/");
  const name = slash > 0 ? label.slice(0, slash) : label;
  const isDigit = (at: number) => name[at] >= "0" && name[at] <= "9";
  let end = name.length;
  while (end > 0 && !isDigit(end - 1)) end--;
  if (end === 0) return { position, before: `${name}_`, number: 0, after: "" };
  let start = end;
  while (start > 0 && isDigit(start - 1)) start--;
  const number = Number(name.slice(start, end));
  return { position, before: name.slice(0, start), number, after: name.slice(end) };
}

function findSeries(siblings: readonly Item[]): Numbered[][] {
  const alike = groupBy(
    siblings.map(numbered),
    ({ position, before, after }) => `${siblings[position].signature} ${before}/${after}`,
  );
  return [...alike.values()]
    .filter((series) => series.length >= FEWEST_REPEATS)
    .map((series) => series.sort((a, b) => a.number - b.number));
}

/** Cuts a series wherever a member does not go with the one before. */
function stretchesOf(series: Numbered[], goTogether: (a: number, b: number) => boolean): Numbered[][] {
  const stretches = [[series[0]]];
  for (let at = 1; at < series.length; at++) {
    if (!goTogether(series[at - 1].position, series[at].position)) stretches.push([]);
    stretches[stretches.length - 1].push(series[at]);
  }
  return stretches.filter((stretch) => stretch.length >= FEWEST_REPEATS);
}

function cutIntoParts(items: readonly Item[], level = 1): readonly Item[] {
  if (items.length <= MOST_CHILDREN) return items;
  const partSize = Math.min(Math.max(Math.ceil(Math.sqrt(items.length)), SMALLEST_PART), MOST_CHILDREN);
  const parts: Item[] = [];
  for (let start = 0; start < items.length; start += partSize) {
    const members = items.slice(start, start + partSize);
    const from = members[0].label.split(" … ")[0];
    const to = members[members.length - 1].label.split(" … ").at(-1);
    parts.push(makeGroup("part", `part${level}:${members[0].key}`, `${from} … ${to}`, members));
  }
  return cutIntoParts(parts, level + 1);
}

function makeStack(stretch: readonly Numbered[], siblings: readonly Item[]): Item {
  const members = stretch.map(({ position }) => siblings[position]);
  const { before, number, after } = stretch[0];
  const last = stretch[stretch.length - 1].number;
  const range = before.endsWith("[") ? `${number}–${last}` : `[${number}–${last}]`;
  const label = number === last ? members[0].label : before + range + after;
  const stack = makeGroup("stack", `stack:${members[0].key}`, label, cutIntoParts(members));
  stack.repeats = members.length;
  return stack;
}

/**
 * Blocks fold only if they follow one another or stand side by side. Folding those that have other ops
 * between them would draw a cycle that the graph does not have.
 */
export function fold(siblings: readonly Item[], finder: LinkFinder): readonly Item[] {
  if (siblings.length < FEWEST_REPEATS) return siblings;
  const allSeries = findSeries(siblings);
  if (allSeries.length === 0 && siblings.length <= MOST_CHILDREN) return siblings;

  const links = finder.among(siblings);
  const ranks = findRanks(siblings.length, links);
  const pair = (from: number, to: number) => from * siblings.length + to;
  const successions = new Set<number>();
  for (const { from, to } of links) if (ranks[to] === ranks[from] + 1) successions.add(pair(from, to));
  const goTogether = (a: number, b: number) =>
    ranks[a] === ranks[b] || successions.has(pair(a, b)) || successions.has(pair(b, a));

  const folded: (Item | null)[] = [...siblings];
  for (const stretch of allSeries.flatMap((series) => stretchesOf(series, goTogether))) {
    for (const { position } of stretch) folded[position] = null;
    folded[stretch[0].position] = makeStack(stretch, siblings);
  }
  const kept = [...folded.keys()].filter((position) => folded[position]);
  // In the order of the flow, so that parts make a chain.
  if (kept.length > MOST_CHILDREN) kept.sort((a, b) => ranks[a] - ranks[b]);
  return cutIntoParts(kept.flatMap((position) => folded[position] ?? []));
}
