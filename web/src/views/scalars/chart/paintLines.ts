import type { RunStyle } from "../../../state/runStyles";
import { addDot, type Context, type Ink } from "./canvas";
import { findSpikes } from "./marks";
import { joinsPrevious, traceLine, traceSegment } from "./path";
import { isInWindow, type PlacedLine, type Scene } from "./scene";

/** Above this many lines, they are drawn as hairlines, and without their raw companions. */
export const CROWD = 50;

const LINE_WIDTH_PX = 1.5;
const RAW_ALPHA = 0.28;
const SUPERSEDED_ALPHA = 0.55;
const SUPERSEDED_DASH = [1.5, 3];
/** Points get dots once they are this far apart, on average. */
const DOT_SPACING_PX = 9;
const MARKER_SPACING_PX = 46;

export function paintLines(context: Context, scene: Scene, lines: readonly PlacedLine[], ink: Ink): void {
  const standing = lines.filter(({ line }) => !line.superseded);
  const superseded = lines.filter(({ line }) => line.superseded);
  const isCrowded = lines.length > CROWD;
  // A stroke of one device pixel takes a much quicker path through the rasteriser than any wider one.
  const hairline = 1 / scene.size.pixelRatio;
  context.lineJoin = "bevel";

  if (scene.isSmoothed && !isCrowded) {
    context.globalAlpha = RAW_ALPHA;
    for (const placed of lines) strokeLine(context, scene, placed, placed.rawPx, hairline, []);
  }

  context.globalAlpha = SUPERSEDED_ALPHA;
  for (const placed of superseded) {
    strokeLine(
      context,
      scene,
      placed,
      placed.smoothedPx,
      isCrowded ? hairline : LINE_WIDTH_PX,
      SUPERSEDED_DASH,
    );
    paintDots(context, scene, placed, isCrowded);
  }

  for (const placed of standing) {
    context.globalAlpha = isCrowded ? 0.6 : 1;
    const width = isCrowded || isJagged(scene, placed) ? hairline : LINE_WIDTH_PX;
    strokeLine(context, scene, placed, placed.smoothedPx, width, placed.style.dash);
    paintSpikes(context, scene, placed, isCrowded);
    paintDots(context, scene, placed, isCrowded);
  }

  context.globalAlpha = 1;
  if (!isCrowded) for (const placed of standing) paintMarkers(context, scene, placed, ink);
}

/** A line that swings up and down in every column fills a band, which a wider stroke would only slow down. */
function isJagged({ plot }: Scene, { smoothedPx }: PlacedLine): boolean {
  const width = plot.right - plot.left;
  if (smoothedPx.length < width) return false;
  let travel = 0;
  for (let row = 1; row < smoothedPx.length; row++) {
    travel += Math.min(Math.abs(smoothedPx[row] - smoothedPx[row - 1]) || 0, 20);
  }
  return travel > 3 * width;
}

function strokeLine(
  context: Context,
  scene: Scene,
  placed: PlacedLine,
  yPx: Float64Array,
  width: number,
  dash: number[],
): void {
  context.strokeStyle = placed.style.colour;
  context.lineWidth = width;
  context.setLineDash(dash);
  context.beginPath();
  traceLine(context, placed, yPx, scene.plot);
  context.stroke();
  context.setLineDash([]);
}

function isInPlot(scene: Scene, x: number, y: number): boolean {
  return isInWindow(scene, x) && y >= scene.plot.top && y <= scene.plot.bottom;
}

/** Smoothing flattens a spike and leaves it a faint thread, so it is drawn again at full strength. */
function paintSpikes(context: Context, scene: Scene, placed: PlacedLine, isCrowded: boolean): void {
  const { xPx, rawPx, smoothedPx, style } = placed;
  const spikes = findSpikes(rawPx);
  if (spikes.length === 0) return;

  if (!isCrowded) {
    context.strokeStyle = style.colour;
    context.lineWidth = 1;
    context.beginPath();
    for (const row of spikes)
      traceSegment(context, xPx[row], smoothedPx[row], xPx[row], rawPx[row], scene.plot);
    context.stroke();
  }
  context.fillStyle = style.colour;
  context.beginPath();
  for (const row of spikes)
    if (isInPlot(scene, xPx[row], rawPx[row])) addDot(context, xPx[row], rawPx[row], 2.3);
  context.fill();
}

function isSparse(scene: Scene, { line, xPx }: PlacedLine): boolean {
  const rowsInView = xPx.reduce((count, x) => count + Number(isInWindow(scene, x)), 0);
  const room = (scene.plot.right - scene.plot.left) / DOT_SPACING_PX;
  return rowsInView <= room && (line.exact || line.points <= room);
}

/** Dots every logged value of a sparse line, and in any line those that no segment reaches. */
function paintDots(context: Context, scene: Scene, placed: PlacedLine, isCrowded: boolean): void {
  const { xPx, rawPx, style } = placed;
  const dotsAll = !isCrowded && isSparse(scene, placed);
  context.fillStyle = style.colour;
  context.beginPath();
  for (let row = 0; row < xPx.length; row++) {
    const isAlone = !joinsPrevious(placed, rawPx, row) && !joinsPrevious(placed, rawPx, row + 1);
    // Points that all share one x make a segment of no width, which would not show how many there are.
    const isStacked = xPx[0] === xPx[xPx.length - 1];
    if ((dotsAll || isAlone || isStacked) && isInPlot(scene, xPx[row], rawPx[row])) {
      addDot(context, xPx[row], rawPx[row], isAlone ? 3 : 2);
    }
  }
  context.fill();
}

function paintMarkers(
  context: Context,
  scene: Scene,
  { xPx, smoothedPx, style }: PlacedLine,
  ink: Ink,
): void {
  if (!style.marker) return;
  let lastX = -Infinity;
  xPx.forEach((x, row) => {
    if (Math.abs(x - lastX) < MARKER_SPACING_PX || !isInPlot(scene, x, smoothedPx[row])) return;
    lastX = x;
    paintMarker(context, style, x, smoothedPx[row], ink);
  });
}

function paintMarker(context: Context, style: RunStyle, x: number, y: number, ink: Ink): void {
  const shape = new Path2D(style.marker ?? "");
  context.save();
  context.translate(x, y);
  context.fillStyle = ink.surface;
  context.strokeStyle = style.colour;
  context.lineWidth = 1.4;
  context.fill(shape);
  context.stroke(shape);
  context.restore();
}
