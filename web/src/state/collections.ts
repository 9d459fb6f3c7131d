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

/** Groups come in the order of their first members. */
export function groupBy<T, K, V = T>(
  items: Iterable<T>,
  keyOf: (item: T) => K,
  memberOf = (item: T) => item as unknown as V,
): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(memberOf(item));
    else groups.set(key, [memberOf(item)]);
  }
  return groups;
}
