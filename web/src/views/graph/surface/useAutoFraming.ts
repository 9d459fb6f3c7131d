import { useLayoutEffect, useRef } from "react";
import { useSought } from "../actions";
import { centreOf, type Extent } from "../layout/geometry";
import type { Scene } from "../layout/scene";
import { ancestorsOf } from "../outline/item";
import type { Look } from "../picture/look";
import { glideTo, jumpTo, panBy, useCamera } from "./camera";
import { type Frame, opening, showing, showingAlong } from "./framing";

const boxWithKey = (scene: Scene, key: string | null) => scene.boxes.find(({ item }) => item.key === key);

/** A new layout moves everything. This keeps a box, or the nearest around it that both scenes have, in place. */
function holdStill(key: string | null, before: Scene, after: Scene): void {
  const item = boxWithKey(after, key)?.item;
  for (const candidate of item ? [item, ...ancestorsOf(item)] : []) {
    const [old, now] = [boxWithKey(before, candidate.key), after.boxOf.get(candidate)];
    if (!old || !now) continue;
    const { scale } = useCamera.getState().frame;
    panBy(scale * (centreOf(old).x - centreOf(now).x), scale * (old.y - now.y));
    return;
  }
}

/** Moves the camera for the reader: at first, when the viewport changes, and to what was sought. */
export function useAutoFraming(
  { exhibit: { scene }, selectedBox }: Look,
  viewport: Extent | null,
  isSettled: boolean,
) {
  const sought = useSought();
  const framed = useRef<Scene | null>(null);
  /** While the camera still has this frame, the reader has not moved it. */
  const openingFrame = useRef<Frame | null>(null);

  useLayoutEffect(() => {
    if (!viewport) return;
    const before = framed.current;
    framed.current = scene;
    const { viewport: old, frame } = useCamera.getState();
    if (old !== viewport) useCamera.setState({ viewport });

    if (!before || (old !== viewport && frame === openingFrame.current && !sought)) {
      const whole = opening(scene, viewport);
      openingFrame.current = selectedBox ? showing(selectedBox, whole, viewport) : whole;
      jumpTo(openingFrame.current);
    } else {
      if (old.width !== viewport.width) panBy((viewport.width - old.width) / 2, 0);
      if (before !== scene) holdStill(sought?.key ?? selectedBox?.item.key ?? null, before, scene);
    }
    if (!sought || !isSettled) return;

    useSought.setState(null, true);
    const box = boxWithKey(scene, sought.key);
    const along = sought.along?.flatMap((item) => scene.boxOf.get(item) ?? []);
    if (!box) glideTo(opening(scene, viewport));
    else if (along) glideTo(showingAlong(box, along, viewport));
    else glideTo(showing(box, useCamera.getState().frame, viewport));
  }, [scene, selectedBox, viewport, sought, isSettled]);
}
