import { PINNED_KEY, type Section } from "./sections";

export const HEADING_HEIGHT_PX = 26;

export interface HeadingCell {
  section: Section;
  collapsed: boolean;
  column: number;
  span: number;
}

export interface CardCell {
  sectionKey: string;
  tag: string;
  column: number;
}

/** A row holds headings or cards, never both. */
export interface Row {
  top: number;
  height: number;
  headings: HeadingCell[];
  cards: CardCell[];
}

/** Small sections sit side by side, so that many groups of one or two tags still fill the width. */
function packShelves(sections: readonly Section[], columns: number): Section[][] {
  const shelves: Section[][] = [];
  let freeColumns = 0;
  for (const section of sections) {
    if (section.tags.length > freeColumns) {
      shelves.push([]);
      freeColumns = columns;
    }
    shelves[shelves.length - 1].push(section);
    freeColumns = section.key === PINNED_KEY ? 0 : freeColumns - section.tags.length;
  }
  return shelves;
}

/** A section keeps its columns when collapsed, so its heading stays under the pointer that pressed it. */
export function layOut(
  sections: readonly Section[],
  isCollapsed: (section: Section) => boolean,
  columns: number,
  cardRowHeight: number,
): Row[] {
  const rows: Row[] = [];
  let top = 0;
  function addRow(height: number, headings: HeadingCell[], cards: CardCell[]) {
    rows.push({ top, height, headings, cards });
    top += height;
  }

  for (const shelf of packShelves(sections, columns)) {
    const headings: HeadingCell[] = [];
    const cardRows: CardCell[][] = [];
    let column = 0;
    for (const section of shelf) {
      const collapsed = isCollapsed(section);
      const span = section === shelf.at(-1) ? columns - column : section.tags.length;
      headings.push({ section, collapsed, column, span });
      for (const [index, tag] of collapsed ? [] : section.tags.entries()) {
        const row = Math.floor(index / columns);
        cardRows[row] ??= [];
        cardRows[row].push({ sectionKey: section.key, tag, column: column + (index % columns) });
      }
      column += span;
    }
    addRow(HEADING_HEIGHT_PX, headings, []);
    for (const cards of cardRows) addRow(cardRowHeight, [], cards);
  }
  return rows;
}

/**
 * Where to scroll so that what was at the top stays there when rows come and go above it, as they do when a
 * card is pinned or a job logs a new tag.
 */
export function anchoredScroll(before: readonly Row[], after: readonly Row[], scrollTop: number): number {
  const anchor = before.find((row) => row.top + row.height > scrollTop);
  if (!anchor || scrollTop === 0) return scrollTop;
  const heading = anchor.headings.at(0);
  const card = anchor.cards.at(0);
  const moved = after.find(
    (row) =>
      row.headings.some(({ section }) => section.key === heading?.section.key) ||
      row.cards.some(({ sectionKey, tag }) => sectionKey === card?.sectionKey && tag === card.tag),
  );
  return moved ? moved.top + Math.min(scrollTop - anchor.top, moved.height) : scrollTop;
}
