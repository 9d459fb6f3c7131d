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

export const boxElementId = (box: SceneBox) => `graph-box-${box.id}`;
