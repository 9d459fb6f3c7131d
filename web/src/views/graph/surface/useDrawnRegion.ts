import { useLayoutEffect, useState } from "react";
import { contains, type Rect } from "../layout/geometry";
import { useCamera } from "./camera";
import { visibleRect } from "./framing";

/** Smaller text cannot be read, and is most of the cost of painting. */
const SMALLEST_TEXT_SCALE = 0.35;

interface Drawn {
  region: Rect;
  hasText: boolean;
}

/** The part of the scene to draw: the visible part with a margin, so that most frames of a drag draw nothing new. */
export function useDrawnRegion(): Drawn | null {
  const [drawn, setDrawn] = useState<Drawn | null>(null);
  useLayoutEffect(() => {
    let current: Drawn | null = null;
    const update = () => {
      const { frame, viewport } = useCamera.getState();
      const visible = visibleRect(frame, viewport);
      const { x, y, width, height } = visible;
      const hasText = frame.scale >= SMALLEST_TEXT_SCALE;
      const isWasteful = (current?.region.width ?? 0) > 4 * width;
      if (current?.hasText === hasText && contains(current.region, visible) && !isWasteful) return;
      current = {
        region: { x: x - width / 2, y: y - height / 2, width: 2 * width, height: 2 * height },
        hasText,
      };
      setDrawn(current);
    };
    update();
    return useCamera.subscribe(update);
  }, []);
  return drawn;
}
