import { create } from "zustand";
import type { Extent, Point } from "../layout/geometry";
import { type Frame, zoomed } from "./framing";

const GLIDE_MS = 180;
export const ZOOM_STEP = 1.3;

/** Changes with every frame of a drag, so the picture follows it outside React. */
export const useCamera = create<{ frame: Frame; viewport: Extent }>(() => ({
  frame: { x: 0, y: 0, scale: 1 },
  viewport: { width: 1, height: 1 },
}));

let glide = 0;

export function jumpTo(frame: Frame): void {
  cancelAnimationFrame(glide);
  useCamera.setState({ frame });
}

export function glideTo(end: Frame): void {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) {
    jumpTo(end);
    return;
  }
  const start = useCamera.getState().frame;
  const startTime = performance.now();
  const advance = () => {
    const progress = Math.min((performance.now() - startTime) / GLIDE_MS, 1);
    const eased = 1 - (1 - progress) ** 3;
    const blend = (part: keyof Frame) => start[part] + (end[part] - start[part]) * eased;
    jumpTo({ x: blend("x"), y: blend("y"), scale: blend("scale") });
    if (progress < 1) glide = requestAnimationFrame(advance);
  };
  advance();
}

/** In pixels of the screen. */
export function panBy(across: number, down: number): void {
  const { x, y, scale } = useCamera.getState().frame;
  jumpTo({ x: x + across, y: y + down, scale });
}

export function zoomBy(factor: number, pivot?: Point): void {
  const { frame, viewport } = useCamera.getState();
  jumpTo(zoomed(frame, factor, pivot ?? { x: viewport.width / 2, y: viewport.height / 2 }));
}
