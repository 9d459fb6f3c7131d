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

/** Where the picture's corner is in the viewport, and the side of a cell, in CSS pixels. */
export interface Placement extends Point {
  scale: number;
}

export function parseCamera(text: string): Camera | undefined {
  const [zoom, y, x] = text.split(",").map(parseNumber);
  return zoom === undefined || x === undefined || y === undefined || zoom < 1 ? undefined : { zoom, x, y };
}

export function formatCamera({ zoom, x, y }: Camera): string {
  return [zoom.toPrecision(6), y.toFixed(9), x.toFixed(9)].map(Number).join(",");
}

/** A picture in a viewport. Cells stay square, and the picture never leaves a gap that it could fill. */
export class Stage {
  private readonly fit: number;

  constructor(
    readonly picture: Extent,
    readonly viewport: Extent,
  ) {
    this.fit = Math.min(viewport.width / picture.width, viewport.height / picture.height, LARGEST_CELL_PX);
  }

  place(camera: Camera): Placement {
    const scale = this.limit(this.fit * camera.zoom);
    const corner = (centre: number, length: number, room: number) =>
      length <= room ? (room - length) / 2 : clamp(room / 2 - centre * length, room - length, 0);
    return {
      scale,
      x: corner(camera.x, this.picture.width * scale, this.viewport.width),
      y: corner(camera.y, this.picture.height * scale, this.viewport.height),
    };
  }

  /** Keeps what is under `anchor` in its place. */
  zoomed(camera: Camera, factor: number, anchor: Point): Camera {
    const old = this.place(camera);
    const scale = this.limit(old.scale * factor);
    const growth = scale / old.scale;
    return this.cameraOf({
      scale,
      x: anchor.x - (anchor.x - old.x) * growth,
      y: anchor.y - (anchor.y - old.y) * growth,
    });
  }

  panned(camera: Camera, by: Point): Camera {
    const { scale, x, y } = this.place(camera);
    return this.cameraOf({ scale, x: x + by.x, y: y + by.y });
  }

  /** Pans as little as it takes to show a cell. */
  revealing(camera: Camera, cell: Point): Camera {
    const { scale, x, y } = this.place(camera);
    const shift = (start: number, room: number) => clamp(start, 0, room - scale) - start;
    return this.panned(camera, {
      x: shift(x + cell.x * scale, this.viewport.width),
      y: shift(y + cell.y * scale, this.viewport.height),
    });
  }

  cellAt(camera: Camera, point: Point): Point | null {
    const { scale, x, y } = this.place(camera);
    const cell = { x: Math.floor((point.x - x) / scale), y: Math.floor((point.y - y) / scale) };
    return cell.x >= 0 && cell.y >= 0 && cell.x < this.picture.width && cell.y < this.picture.height
      ? cell
      : null;
  }

  /** The cells that are at least partly in the viewport. */
  visible(camera: Camera): Region {
    const { scale, x, y } = this.place(camera);
    const span = (corner: number, room: number, cells: number) => {
      const first = clamp(Math.floor(-corner / scale), 0, cells - 1);
      return [first, clamp(Math.ceil((room - corner) / scale), first + 1, cells) - first];
    };
    const [top, height] = span(y, this.viewport.height, this.picture.height);
    const [left, width] = span(x, this.viewport.width, this.picture.width);
    return [top, left, height, width];
  }

  private limit(scale: number): number {
    return clamp(scale, this.fit, LARGEST_CELL_PX);
  }

  private cameraOf({ scale, x, y }: Placement): Camera {
    return {
      zoom: scale / this.fit,
      x: (this.viewport.width / 2 - x) / (this.picture.width * scale),
      y: (this.viewport.height / 2 - y) / (this.picture.height * scale),
    };
  }
}
