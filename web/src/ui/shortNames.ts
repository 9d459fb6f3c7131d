// Fits long names into little room, by leaving out the words that they share.

const SEPARATORS = String.raw`/_\-.,=:() `;
/** A decimal point does not end a word, and a very long word counts as several. */
const LETTERS = String.raw`(?:\d\.\d|[^${SEPARATORS}]){1,12}`;
/** As in "version_0" or "lr=0.1": a number would say nothing without its word. */
const NUMBER = String.raw`[_= -]\d+(?:\.\d+)?(?![^${SEPARATORS}])`;
/** With the separators before it, so that the words join to the name. */
const WORD = new RegExp(String.raw`[${SEPARATORS}]*${LETTERS}(?:${NUMBER})?\)?|.+`, "gsu");
const LEADING_SEPARATORS = /^[/_\-.,=: ]+/;

/** The names that begin with the same words, by their next word. A name's end is the empty word. */
type Branches = Map<string, Branches>;

function wordsOf(name: string): string[] {
  return name.match(WORD) ?? [];
}

function withoutWords(words: readonly string[], omitted: ReadonlySet<number>): string {
  return words
    .map((word, index) => {
      const followsGap = omitted.has(index - 1);
      if (omitted.has(index)) return followsGap ? "" : "…";
      return followsGap ? word.replace(LEADING_SEPARATORS, "") : word;
    })
    .join("");
}

/** Shortens any of a set of names so that it can still be told from the others. */
export class NameShortener {
  private index?: { root: Branches; uses: Map<string, number> };

  constructor(private readonly names: readonly string[]) {}

  /** The fullest form that fits. If none does, the shortest that is still distinct. */
  shorten(name: string, fits: (text: string) => boolean): string {
    if (fits(name)) return name;
    const words = wordsOf(name);
    const omitted = new Set<number>();
    let shortest = name;
    for (const index of this.spareWords(words)) {
      const text = withoutWords(words, omitted.add(index));
      if (fits(text)) return text;
      if (text.length < shortest.length) shortest = text;
    }
    return shortest;
  }

  /** The places of the words at which no other name parts from this one, the most widely shared first. */
  private spareWords(words: readonly string[]): number[] {
    this.index ??= this.buildIndex();
    const { root, uses } = this.index;
    const spare: number[] = [];
    let branches: Branches | undefined = root;
    for (const [index, word] of words.entries()) {
      if (branches?.size === 1) spare.push(index);
      branches = branches?.get(word);
    }
    // A name that stands alone keeps its end, which is its own folder.
    if (spare.length === words.length) spare.pop();
    const usesOf = (index: number) => uses.get(words[index]) ?? 0;
    return spare.sort((a, b) => usesOf(b) - usesOf(a));
  }

  /** Left until a name does not fit, which for most logs is never. */
  private buildIndex() {
    const root: Branches = new Map();
    const uses = new Map<string, number>();
    for (const name of this.names) {
      let branches = root;
      for (const word of [...wordsOf(name), ""]) {
        uses.set(word, (uses.get(word) ?? 0) + 1);
        const next: Branches = branches.get(word) ?? new Map();
        branches.set(word, next);
        branches = next;
      }
    }
    return { root, uses };
  }
}
