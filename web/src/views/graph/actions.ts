// What the reader can do to the picture, from any part of the view.

import { create } from "zustand";
import { ancestorsOf, type Item } from "./outline/item";
import { opensByItself } from "./outline/openness";
import type { Subject } from "./outline/subject";
import { setSettings, useGraphSettings } from "./settings";

/**
 * The box to bring into view once it has been laid out. A null key stands for the whole picture. As many of
 * `along` as fit come with it.
 */
export const useSought = create<{ key: string | null; along?: readonly Item[] } | null>(() => null);

function seek(key: string | null): void {
  useSought.setState({ key }, true);
}

function changeOpenness(items: readonly Item[], open: boolean): void {
  const { opened, closed } = useGraphSettings.getState();
  const keys = new Set(items.map(({ key }) => key));
  const others = (list: readonly string[]) => list.filter((key) => !keys.has(key));
  // Only what differs from the default is recorded, which keeps links short.
  const exceptions = items.filter((item) => opensByItself(item) !== open).map(({ key }) => key);
  const keepIfSame = (before: readonly string[], now: string[]) =>
    now.length === before.length && now.every((key) => before.includes(key)) ? before : now;
  setSettings({
    opened: keepIfSame(opened, [...others(opened), ...(open ? exceptions : [])]),
    closed: keepIfSame(closed, [...others(closed), ...(open ? [] : exceptions)]),
  });
}

export function setOpen(item: Item, open: boolean): void {
  if (item.kind === "op") return;
  changeOpenness([item], open);
  seek(item.key);
}

export function closeAll(): void {
  setSettings({ opened: [], closed: [] });
  seek(null);
}

export function select(key: string | null): void {
  setSettings({ selected: key });
}

/** Selects something, opens the boxes around it and brings it into view. */
export function reveal({ key, item }: Subject): void {
  const aroundWithoutRoot = ancestorsOf(item).slice(0, -1);
  changeOpenness(aroundWithoutRoot, true);
  select(key);
  seek(item.key);
}

/** Selects something, opens `groups`, and brings it into view with the boxes that lie `along` a path. */
export function revealAlong({ key, item }: Subject, groups: readonly Item[], along: readonly Item[]): void {
  changeOpenness(groups, true);
  select(key);
  useSought.setState({ key: item.key, along }, true);
}

export function setInlined(roleName: string, isInlined: boolean): void {
  const others = useGraphSettings.getState().inlined.filter((name) => name !== roleName);
  setSettings({ inlined: isInlined ? [...others, roleName] : others });
  seek(null);
}
