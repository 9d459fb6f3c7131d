import { type CardEntry, columnsOf } from "../data/cards";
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
  card: CardEntry;
  column: number;
  span: number;
}

/** A row holds headings or cards, never both. */
export interface Row {
  top: number;
  height: number;
  headings: HeadingCell[];
  cards: CardCell[];
}

/** How many columns the section's cards would take in one row. */
export function widthOf(section: Section): number {
  return section.cards.reduce((sum, card) => sum + columnsOf(card), 0);
}

/** Adds the section's cards to the rows, from a column on. A card that does not fit begins the next row. */
function placeCards(section: Section, firstColumn: number, columns: number, rows: CardCell[][]): void {
  let row = 0;
  let column = firstColumn;
  for (const card of section.cards) {
    const span = Math.min(columnsOf(card), columns);
    if (column + span > columns) [row, column] = [row + 1, 0];
    rows[row] ??= [];
    rows[row].push({ sectionKey: section.key, card, column, span });
    column += span;
  }
}

/** Small sections sit side by side, so that many groups of one or two tags still fill the width. */
function packShelves(sections: readonly Section[], columns: number): Section[][] {
  const shelves: Section[][] = [];
  let freeColumns = 0;
  for (const section of sections) {
    if (widthOf(section) > freeColumns) {
      shelves.push([]);
      freeColumns = columns;
    }
    shelves[shelves.length - 1].push(section);
    freeColumns = section.key === PINNED_KEY ? 0 : freeColumns - widthOf(section);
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
      const span = section === shelf.at(-1) ? columns - column : widthOf(section);
      headings.push({ section, collapsed, column, span });
      if (!collapsed) placeCards(section, column, columns, cardRows);
      column += span;
    }
    addRow(HEADING_HEIGHT_PX, headings, []);
    for (const cards of cardRows) addRow(cardRowHeight, [], cards);
  }
  return rows;
}

export function heightOf(rows: readonly Row[]): number {
  const last = rows.at(-1);
  return last ? last.top + last.height : 0;
}

/** From the first row that shows, up to the first that is below the pane. */
export function rowsInSight(rows: readonly Row[], scrollTop: number, paneHeight: number) {
  // When rows go, the pane tells of its new place only a frame later.
  const top = Math.min(scrollTop, Math.max(heightOf(rows) - paneHeight, 0));
  const start = rows.findIndex((row) => row.top + row.height > top);
  const end = rows.findIndex((row) => row.top >= top + paneHeight);
  return { start: Math.max(start, 0), end: end < 0 ? rows.length : end };
}

/**
 * Where to scroll so that what was at the top stays there when rows come and go above it, as they do when a
 * card is pinned or a job logs a new tag.
 */
export function anchoredScroll(before: readonly Row[], after: readonly Row[], scrollTop: number): number {
  const anchor = before.find((row) => row.top + row.height > scrollTop);
  if (!anchor || scrollTop === 0) return scrollTop;
  const heading = anchor.headings.at(0);
  const cell = anchor.cards.at(0);
  const moved = after.find(
    (row) =>
      row.headings.some(({ section }) => section.key === heading?.section.key) ||
      row.cards.some(({ sectionKey, card }) => sectionKey === cell?.sectionKey && card.id === cell.card.id),
  );
  return moved ? moved.top + Math.min(scrollTop - anchor.top, moved.height) : scrollTop;
}
