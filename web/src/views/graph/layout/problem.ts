import type { Extent, Point, Rect } from "./geometry";
import type { Arrow } from "./ranks";

/** The inside of one box, reduced to sizes. */
export interface Problem {
  boxes: Extent[];
  /** A tie is not drawn: it only keeps one box above another. */
  arrows: (Arrow & { labelWidth: number; isTie?: boolean })[];
}

export interface Route {
  /** From the source's border to the target's. */
  points: Point[];
  labelAt: Point;
}

/** In the order of the problem. */
export interface Placement {
  boxes: Rect[];
  routes: Route[];
}

export type Solution = Placement & Extent;

export const BOX_GAP = 18;
export const LABEL_HEIGHT = 10;
export const RANK_GAP = 36;
