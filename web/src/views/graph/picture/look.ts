import type { Inks } from "../colour/inks";
import type { Colouring } from "../colour/paint";
import type { SceneBox } from "../layout/scene";
import type { Exhibit } from "../useExhibit";
import type { Emphasis } from "./emphasis";

/** All that decides how the picture looks, wherever the camera is. */
export interface Look {
  exhibit: Exhibit;
  inks: Inks;
  colouring: Colouring;
  emphasis: Emphasis;
  selectedBox: SceneBox | undefined;
}

export const FADED_OPACITY = 0.22;

export const PATH_WIDTH = 3.2;

/** Undefined unless the bad value took one of the edges. */
export function pathColourOf(edges: readonly number[], { colouring: { path } }: Look): string | undefined {
  return path && edges.some((edge) => path.edges.has(edge)) ? path.colour : undefined;
}

export const boxElementId = (box: SceneBox) => `graph-box-${box.id}`;
