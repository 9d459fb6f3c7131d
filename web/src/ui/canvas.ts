import type { Size } from "./useSize";

/** Gives a canvas one pixel for each of the screen's, and a blank context. */
export function blankContext(canvas: HTMLCanvasElement, size: Size): CanvasRenderingContext2D | null {
  const [width, height] = [size.width, size.height].map((side) => Math.round(side * size.pixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context?.reset();
  return context;
}
