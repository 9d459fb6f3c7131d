import { NO_SEARCH, type Search } from "./search";

/** How one setting is kept in the URL. */
export interface UrlField<T> {
  /** Every key that the field reads, TensorBoard's included. */
  keys: readonly string[];
  /** Gives the default for whatever is absent or malformed. */
  read(params: URLSearchParams): T;
  /** Gives nothing for the default. */
  write(value: T): [key: string, text: string][];
}

/** A field of one value. It is written under the first key; the others are TensorBoard's names for it. */
export function singleField<T>(
  keys: readonly string[],
  fallback: T,
  parse: (text: string) => T | undefined,
  format: (value: T) => string = String,
): UrlField<T> {
  return {
    keys,
    read(params) {
      const text = keys.map((key) => params.get(key)).find((found) => found !== null);
      return (text === undefined ? undefined : parse(text)) ?? fallback;
    },
    write: (value) => (value === fallback ? [] : [[keys[0], format(value)]]),
  };
}

export function parseNumber(text: string): number | undefined {
  const value = Number(text);
  return text.trim() !== "" && Number.isFinite(value) ? value : undefined;
}

export function parseFlag(text: string): boolean | undefined {
  if (text === "true") return true;
  return text === "false" ? false : undefined;
}

export function flagField(keys: readonly string[], fallback: boolean): UrlField<boolean> {
  return singleField(keys, fallback, parseFlag);
}

export function numberField(keys: readonly string[], fallback: number, min: number, max: number) {
  return singleField(keys, fallback, (text) => {
    const value = parseNumber(text);
    return value === undefined ? undefined : Math.min(Math.max(value, min), max);
  });
}

export function choiceField<T extends string>(key: string, choices: readonly T[], fallback: T): UrlField<T> {
  return singleField([key], fallback, (text) => choices.find((choice) => choice === text));
}

/** A list repeats its key, so that names need no separator of their own. Malformed items are dropped. */
export function listField<T>(
  key: string,
  parse: (text: string) => T | undefined,
  format: (item: T) => string,
): UrlField<readonly T[]> {
  return {
    keys: [key],
    read: (params) => params.getAll(key).flatMap((text) => parse(text) ?? []),
    write: (items) => items.map((item) => [key, format(item)]),
  };
}

export function namesField(key: string): UrlField<readonly string[]> {
  return { ...listField(key, String, String), read: (params) => [...new Set(params.getAll(key))] };
}

/** A map from names, as repeated `key=VALUE:NAME`. A formatted value must hold no colon. */
export function mapField<T>(
  key: string,
  parse: (text: string) => T | undefined,
  format: (value: T) => string,
): UrlField<ReadonlyMap<string, T>> {
  return {
    keys: [key],
    read(params) {
      const map = new Map<string, T>();
      for (const text of params.getAll(key)) {
        const colon = text.indexOf(":");
        const value = colon < 0 ? undefined : parse(text.slice(0, colon));
        if (value !== undefined) map.set(text.slice(colon + 1), value);
      }
      return map;
    },
    write: (map) => [...map].map(([name, value]) => [key, `${format(value)}:${name}`]),
  };
}

/** The key tells the kind of search, because TensorBoard's filter keys always mean a regex. */
export function searchField(textKey: string, regexKeys: readonly string[]): UrlField<Search> {
  const pattern = singleField<string | null>(regexKeys, null, String);
  return {
    keys: [textKey, ...regexKeys],
    read(params) {
      const regex = pattern.read(params);
      if (regex !== null) return { text: regex, regex: true };
      const text = params.get(textKey);
      return text ? { text, regex: false } : NO_SEARCH;
    },
    write({ text, regex }) {
      if (regex) return pattern.write(text);
      return text ? [[textKey, text]] : [];
    },
  };
}
