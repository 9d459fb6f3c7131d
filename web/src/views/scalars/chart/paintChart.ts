import { type Context, freshContext, type Ink } from "./canvas";
import { isCrowd, paintCrowd } from "./paintCrowd";
import { paintLines } from "./paintLines";
import { paintEdgeMarks, paintRestarts } from "./paintMarks";
import type { Scene } from "./scene";

const CROWD_SLICE_LINES = 50;

/** A painting for the paint queue. The canvas shows its old picture until the new one is whole. */
export function* paintChart(canvas: HTMLCanvasElement, scene: Scene, ink: Ink, onDone: () => void) {
  const crowd = isCrowd(scene.lines) ? yield* paintCrowdAside(scene) : null;
  const context = freshContext(canvas, scene.size);
  if (!context) return;
  paintAxes(context, scene, ink);
  paintRestarts(context, scene);
  if (crowd) context.drawImage(crowd, 0, 0, scene.size.width, scene.size.height);
  else paintLines(context, scene, scene.lines, ink);
  paintEdgeMarks(context, scene, scene.lines, ink);
  onDone();
}

/** Thousands of lines take several frames, so they go to a canvas that is not on the page. */
function* paintCrowdAside(scene: Scene): Generator<void, HTMLCanvasElement> {
  const canvas = document.createElement("canvas");
  const context = freshContext(canvas, scene.size, { willReadFrequently: true });
  for (let first = 0; context && first < scene.lines.length; first += CROWD_SLICE_LINES) {
    paintCrowd(context, scene, scene.lines.slice(first, first + CROWD_SLICE_LINES));
    // A canvas only records its commands until it is read. Without this, all the work would fall in one frame.
    context.getImageData(0, 0, 1, 1);
    yield;
  }
  return canvas;
}

function paintAxes(context: Context, { plot, size, xScale, yScale, xTicks, yTicks }: Scene, ink: Ink): void {
  context.font = "10.5px system-ui, sans-serif";
  context.textBaseline = "middle";
  context.textAlign = "right";
  for (const tick of yTicks) {
    const y = Math.floor(yScale.pixel(tick.value));
    context.fillStyle = ink.grid;
    context.fillRect(plot.left, y, plot.right - plot.left, 1);
    context.fillStyle = ink.label;
    context.fillText(tick.label, plot.left - 5, y + 1);
  }

  context.textAlign = "center";
  for (const tick of xTicks) {
    const x = Math.floor(xScale.pixel(tick.value));
    context.fillStyle = ink.grid;
    context.fillRect(x, plot.top, 1, plot.bottom - plot.top + 2);
    const halfWidth = context.measureText(tick.label).width / 2 + 2;
    context.fillStyle = ink.label;
    context.fillText(tick.label, Math.min(Math.max(x, halfWidth), size.width - halfWidth), plot.bottom + 10);
  }
}
