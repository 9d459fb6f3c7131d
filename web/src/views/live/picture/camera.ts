import type { Region } from "../../../api/live";
import { parseNumber } from "../../../state/urlFields";
import { clamp } from "../../../ui/clamp";

export interface Extent {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

/** Zoom 1 fits the whole. `x` and `y` are the centre, as shares of the picture, so any size of card can use it. */
export interface Camera extends Point {
  zoom: number;
}

export const WHOLE: Camera = { zoom: 1, x: 0.5, y: 0.5 };

const LARGEST_CELL_PX = 140;

/** A thin picture's cells are drawn out, until it fills this share of the viewport or they are this long. */
const THINNEST_SHARE = 1 / 3;
const LONGEST_DRAWN_OUT_CELL_PX = 24;

/** Where the picture's corner is in the viewport, and the size of a cell, in CSS pixels. */
export interface Placement extends Point {
  cell: Extent;
  /** A cell's shorter side. */
  scale: number;
}

export function parseCamera(text: string): Camera | undefined {
  const [zoom, y, x] = text.split(",").map(parseNumber);
  return zoom === undefined || x === undefined || y === undefined || zoom < 1 ? undefined : { zoom, x, y };
}

export function formatCamera({ zoom, x, y }: Camera): string {
  return [zoom.toPrecision(6), y.toFixed(9), x.toFixed(9)].map(Number).join(",");
}

/**
 * A picture in a viewport, where it never leaves a gap that it could fill. Cells are square, except in a
 * picture that would be a sliver: there they are oblong, until a zoom has made them as large both ways.
 */
export class Stage {
  private readonly fit: number;
  private readonly leastCell: Extent;

  constructor(
    readonly picture: Extent,
    readonly viewport: Extent,
    keepsAspect = false,
  ) {
    this.fit = Math.min(viewport.width / picture.width, viewport.height / picture.height, LARGEST_CELL_PX);
    const least = (side: keyof Extent) =>
      keepsAspect
        ? 0
        : Math.min((THINNEST_SHARE * viewport[side]) / picture[side], LONGEST_DRAWN_OUT_CELL_PX);
    this.leastCell = { width: least("width"), height: least("height") };
  }

  place(camera: Camera): Placement {
    const scale = this.limit(this.fit * camera.zoom);
    const cell = this.cellOf(scale);
    const corner = (centre: number, length: number, room: number) =>
      length <= room ? (room - length) / 2 : clamp(room / 2 - centre * length, room - length, 0);
    return {
      scale,
      cell,
      x: corner(camera.x, this.picture.width * cell.width, this.viewport.width),
      y: corner(camera.y, this.picture.height * cell.height, this.viewport.height),
    };
  }

  /** Keeps what is under `anchor` in its place. */
  zoomed(camera: Camera, factor: number, anchor: Point): Camera {
    const old = this.place(camera);
    const scale = this.limit(old.scale * factor);
    const cell = this.cellOf(scale);
    return this.cameraOf(scale, {
      x: anchor.x - ((anchor.x - old.x) * cell.width) / old.cell.width,
      y: anchor.y - ((anchor.y - old.y) * cell.height) / old.cell.height,
    });
  }

  panned(camera: Camera, by: Point): Camera {
    const { scale, x, y } = this.place(camera);
    return this.cameraOf(scale, { x: x + by.x, y: y + by.y });
  }

  /** Pans as little as it takes to show a cell. */
  revealing(camera: Camera, at: Point): Camera {
    const { cell, x, y } = this.place(camera);
    const shift = (start: number, last: number) => clamp(start, 0, last) - start;
    return this.panned(camera, {
      x: shift(x + at.x * cell.width, this.viewport.width - cell.width),
      y: shift(y + at.y * cell.height, this.viewport.height - cell.height),
    });
  }

  cellAt(camera: Camera, point: Point): Point | null {
    const { cell, x, y } = this.place(camera);
    const at = { x: Math.floor((point.x - x) / cell.width), y: Math.floor((point.y - y) / cell.height) };
    return at.x >= 0 && at.y >= 0 && at.x < this.picture.width && at.y < this.picture.height ? at : null;
  }

  middleOf(camera: Camera, at: Point): Point {
    const { cell, x, y } = this.place(camera);
    return { x: x + (at.x + 0.5) * cell.width, y: y + (at.y + 0.5) * cell.height };
  }

  /** The cells that are at least partly in the viewport. */
  visible(camera: Camera): Region {
    const { cell, x, y } = this.place(camera);
    const span = (corner: number, side: keyof Extent) => {
      const first = clamp(Math.floor(-corner / cell[side]), 0, this.picture[side] - 1);
      const end = Math.ceil((this.viewport[side] - corner) / cell[side]);
      return [first, clamp(end, first + 1, this.picture[side]) - first];
    };
    const [top, height] = span(y, "height");
    const [left, width] = span(x, "width");
    return [top, left, height, width];
  }

  private limit(scale: number): number {
    return clamp(scale, this.fit, LARGEST_CELL_PX);
  }

  private cellOf(scale: number): Extent {
    return { width: Math.max(scale, this.leastCell.width), height: Math.max(scale, this.leastCell.height) };
  }

  private cameraOf(scale: number, corner: Point): Camera {
    const cell = this.cellOf(scale);
    return {
      zoom: scale / this.fit,
      x: (this.viewport.width / 2 - corner.x) / (this.picture.width * cell.width),
      y: (this.viewport.height / 2 - corner.y) / (this.picture.height * cell.height),
    };
  }
}
