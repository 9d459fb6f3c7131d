// Updates that leave the original untouched, as the stores require.

export function toggled<T>(items: readonly T[], item: T): T[] {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}

/** Null removes the entry. */
export function withEntry<K, V>(map: ReadonlyMap<K, V>, key: K, value: V | null): Map<K, V> {
  const result = new Map(map);
  if (value === null) result.delete(key);
  else result.set(key, value);
  return result;
}
