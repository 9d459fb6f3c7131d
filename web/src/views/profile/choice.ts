// Which of the listed traces are open, and what to call them.

import type { ListedProfile, ListedTrace } from "../../api/profile";
import { formatCount, plural } from "../../ui/format";

export const idsOf = (profile: ListedProfile) => profile.traces.map(({ id }) => id);

/** Those that hold any of the traces. */
export function profilesWith(listed: readonly ListedProfile[], ids: readonly string[]): ListedProfile[] {
  const wanted = new Set(ids);
  return listed.filter(({ traces }) => traces.some(({ id }) => wanted.has(id)));
}

export function findTrace(listed: readonly ListedProfile[], id: string): ListedTrace | undefined {
  return profilesWith(listed, [id])[0]?.traces.find((trace) => trace.id === id);
}

/** The profile's ids, if it was open in full and has gained workers. Ranks seldom finish writing together. */
export function grownFrom(
  before: readonly ListedProfile[],
  now: readonly ListedProfile[],
  ids: readonly string[],
): string[] | null {
  const [was, is] = [profilesWith(before, ids), profilesWith(now, ids)];
  const wasWhole = was.length === 1 && was[0].traces.length === ids.length;
  return wasWhole && is.length === 1 && is[0].traces.length > ids.length ? idsOf(is[0]) : null;
}

/** Changes when one of the traces' files does, even if its size stays. */
export function stampOf(listed: readonly ListedProfile[], ids: readonly string[]): string {
  const wanted = new Set(ids);
  return listed
    .flatMap(({ traces }) => traces.filter(({ id }) => wanted.has(id)))
    .map(({ bytes, modified }) => `${bytes}@${modified}`)
    .join();
}

export function titleOf(listed: readonly ListedProfile[], ids: readonly string[]): string {
  const profiles = profilesWith(listed, ids);
  if (profiles.length === 0) return "Choose a profile";
  if (profiles.length > 1)
    return `${plural(ids.length, "trace")} of ${formatCount(profiles.length)} profiles`;
  const [{ name, traces }] = profiles;
  return ids.length < traces.length
    ? `${name} · ${formatCount(ids.length)} of ${formatCount(traces.length)} workers`
    : name;
}

/** Newest first. Every word has to be in the profile's name, its step, or one of its traces. */
export function filterProfiles(listed: readonly ListedProfile[], filter: string): ListedProfile[] {
  const words = filter.toLowerCase().split(/\s+/);
  return listed.toReversed().filter(({ name, step, traces }) => {
    const parts = [name, step, ...traces.flatMap((trace) => [trace.name, trace.worker, trace.format])];
    const text = parts.join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}
