import type { Context, Ink } from "./canvas";
import { paintLines } from "./paintLines";
import { paintEdgeMarks, paintRestarts } from "./paintMarks";
import type { Scene } from "./scene";

export function paintChart(context: Context, scene: Scene, ink: Ink): void {
  paintAxes(context, scene, ink);
  paintRestarts(context, scene);
  paintLines(context, scene, scene.lines, ink);
  paintEdgeMarks(context, scene, scene.lines, ink);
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
