import type { Extent } from "./picture/camera";
import type { CardSize } from "./settings";

export const GAP_PX = 8;

const SMALLEST_CARD: Record<CardSize, Extent> = {
  small: { width: 270, height: 186 },
  medium: { width: 350, height: 212 },
  large: { width: 520, height: 324 },
};

/** With a further row partly in sight, these keep to the views that one request can hold. */
const MOST_COLUMNS = 8;
const MOST_WHOLE_ROWS = 7;

/** What a card spends on all but its picture. */
const TRIM: Extent = { width: 140, height: 60 };

export interface GridShape {
  columns: number;
  /** These two include the gap. */
  columnWidth: number;
  rowHeight: number;
  scrolls: boolean;
}

/** Cards that all fit grow to fill the room. Where they do not, `abreast` workers keep to their columns. */
export function shapeGrid(room: Extent, count: number, size: CardSize, abreast: number): GridShape {
  const [width, height] = [room.width - GAP_PX, room.height - GAP_PX];
  const card = SMALLEST_CARD[size];
  const mostColumns = Math.min(Math.max(Math.floor(width / (card.width + GAP_PX)), 1), MOST_COLUMNS);
  const mostRows = Math.min(Math.max(Math.floor(height / (card.height + GAP_PX)), 1), MOST_WHOLE_ROWS);
  const stride = abreast <= mostColumns ? Math.max(abreast, 1) : 1;

  const shapes: GridShape[] = [];
  for (let columns = stride; columns <= mostColumns; columns += stride) {
    const rows = Math.max(Math.ceil(count / columns), 1);
    const rowHeight = Math.max(Math.floor(height / Math.min(rows, mostRows)), card.height + GAP_PX);
    shapes.push({
      columns,
      columnWidth: Math.floor(width / columns),
      rowHeight,
      scrolls: rows * rowHeight > height,
    });
  }
  const pictureSide = (shape: GridShape) =>
    Math.min(shape.columnWidth - TRIM.width, shape.rowHeight - TRIM.height);
  const fitting = shapes.filter((shape) => !shape.scrolls).sort((a, b) => pictureSide(b) - pictureSide(a));
  return fitting.at(0) ?? shapes[shapes.length - 1];
}
