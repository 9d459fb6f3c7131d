import type { Layout, Tile } from "../../../api/live";
import type { Extent, Point } from "./camera";

type Shaped = Pick<Tile, "shape" | "layout" | "slice">;

function sizeOf(axes: readonly number[], shape: readonly number[]): number {
  return axes.reduce((product, axis) => product * shape[axis], 1);
}

export function panelExtent({ layout, shape }: Shaped): Extent {
  return { height: sizeOf(layout.rows, shape), width: sizeOf(layout.columns, shape) };
}

/** The blocks that are outlined: a kernel's filters, or the channels' panels. */
export function blockExtent(tile: Shaped): Extent | null {
  const { kind, rows, columns, wrap_axis } = tile.layout;
  if (kind === "vector") return null;
  if (wrap_axis !== null) return panelExtent(tile);
  if (rows.length < 2 && columns.length < 2) return null;
  return { height: sizeOf(rows.slice(1), tile.shape), width: sizeOf(columns.slice(1), tile.shape) };
}

/** The first cell of the padding, which fills the rest of the last row of panels. */
export function paddingCorner(tile: Shaped): Point | null {
  const { wrap_axis, wrap_columns } = tile.layout;
  if (wrap_axis === null) return null;
  const panels = tile.shape[wrap_axis];
  if (panels % wrap_columns === 0) return null;
  const { width, height } = panelExtent(tile);
  return { x: (panels % wrap_columns) * width, y: Math.floor(panels / wrap_columns) * height };
}

/** A cell's index in the tensor, or null in the padding. The colour axis, which a cell spans, is ":". */
export function indexOf(tile: Shaped, cell: Point): (number | ":")[] | null {
  const { layout, shape } = tile;
  const index: (number | ":")[] = shape.map(() => 0);
  const panel = panelExtent(tile);
  const spread = (position: number, axes: Layout["rows"]) => {
    let rest = position;
    for (const axis of axes.toReversed()) {
      index[axis] = rest % shape[axis];
      rest = Math.floor(rest / shape[axis]);
    }
  };
  spread(cell.y % panel.height, layout.rows);
  spread(cell.x % panel.width, layout.columns);
  if (layout.wrap_axis !== null) {
    const number = Math.floor(cell.y / panel.height) * layout.wrap_columns + Math.floor(cell.x / panel.width);
    if (number >= shape[layout.wrap_axis]) return null;
    index[layout.wrap_axis] = number;
  }
  for (const [place, axis] of layout.slice_axes.entries()) index[axis] = tile.slice[place];
  if (layout.color_axis !== null) index[layout.color_axis] = ":";
  return index;
}

/** One value for each plane, or null if the tile does not reach the cell. */
export function valuesAt(tile: Tile, cell: Point): number[] | null {
  const row = Math.floor((cell.y - tile.region[0]) / tile.bin);
  const column = Math.floor((cell.x - tile.region[1]) / tile.bin);
  if (row < 0 || column < 0 || row >= tile.height || column >= tile.width) return null;
  return Array.from(
    { length: tile.planes },
    (_, plane) => tile.values[(plane * tile.height + row) * tile.width + column],
  );
}
