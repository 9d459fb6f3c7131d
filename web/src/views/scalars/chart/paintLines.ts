import { hasBreaks } from "../../../api/scalars";
import { addDot, type Context, type Ink } from "../../../ui/plot/canvas";
import { paintBand } from "./bands";
import { joinsPrevious, traceLine, traceSegment } from "./path";
import { emptyRange, widen } from "./scans";
import { isInWindow, type PlacedLine, type Scene } from "./scene";

const LINE_WIDTH_PX = 1.5;
const RAW_ALPHA = 0.28;
const JAGGED_ALPHA = 0.7;
const SUPERSEDED_ALPHA = 0.55;
/** Points get dots once they are this far apart, on average. */
const DOT_SPACING_PX = 9;
const MARKER_SPACING_PX = 46;

/** From back to front: bands, raw lines, superseded branches, train runs, then the eval runs that share their hues. */
export function paintLines(context: Context, scene: Scene, lines: readonly PlacedLine[], ink: Ink): void {
  context.lineJoin = "bevel";
  for (const placed of lines) paintBand(context, scene, placed);

  for (const placed of scene.isSmoothed ? lines : []) {
    // Among its members, a group's raw line would pass for one of them.
    if (placed.line.group && scene.members.length > 0) continue;
    // A line with several rows to a pixel covers itself, and would not stay faint.
    const overlap = placed.xPx.length / (drawnWidth(scene, placed) * scene.size.pixelRatio);
    context.globalAlpha =
      (placed.line.superseded ? RAW_ALPHA / 2 : RAW_ALPHA) / Math.min(Math.max(overlap, 1), 3);
    strokeLine(context, scene, placed, placed.rawPx, {});
  }

  context.globalAlpha = SUPERSEDED_ALPHA;
  for (const placed of lines.filter(({ line }) => line.superseded)) {
    strokeLine(context, scene, placed, placed.smoothedPx, { width: LINE_WIDTH_PX, dash: placed.style.dash });
    paintDots(context, scene, placed, isSparse(scene, placed));
  }

  const standing = lines.filter(({ line }) => !line.superseded);
  const evalLines = standing.filter(({ style }) => style.marker);
  for (const placed of [...standing.filter(({ style }) => !style.marker), ...evalLines]) {
    paintMainStroke(context, scene, placed, ink);
    paintSpikeStems(context, scene, placed);
    paintSpikeTips(context, scene, placed);
    paintDots(context, scene, placed, isSparse(scene, placed));
  }
  context.globalAlpha = 1;
  for (const placed of evalLines) paintMarkers(context, scene, placed, ink);
}

function plotWidth({ plot }: Scene): number {
  return plot.right - plot.left;
}

/** How much of the plot's width a line crosses: a short run beside long ones takes little of it. */
function drawnWidth({ plot }: Scene, { xPx }: PlacedLine): number {
  const span = emptyRange();
  widen(span, xPx, { from: -Infinity, to: Infinity });
  return Math.max(Math.min(span.to, plot.right) - Math.max(span.from, plot.left), 1);
}

function isInPlot(scene: Scene, x: number, y: number): boolean {
  return isInWindow(scene, x) && y >= scene.plot.top && y <= scene.plot.bottom;
}

interface Stroke {
  /** By default one device pixel, which takes a much quicker path through the rasteriser than any wider. */
  width?: number;
  dash?: number[];
  colour?: string;
}

export function strokeLine(
  context: Context,
  scene: Scene,
  placed: PlacedLine,
  yPx: Float64Array,
  stroke: Stroke,
): void {
  context.strokeStyle = stroke.colour ?? placed.style.colour;
  context.lineWidth = stroke.width ?? 1 / scene.size.pixelRatio;
  if (stroke.dash?.length) context.setLineDash(stroke.dash);
  context.beginPath();
  traceLine(context, placed, yPx, scene.plot);
  context.stroke();
  if (stroke.dash?.length) context.setLineDash([]);
}

function paintMainStroke(context: Context, scene: Scene, placed: PlacedLine, ink: Ink): void {
  const { smoothedPx, style } = placed;
  if (isJagged(scene, placed)) {
    context.globalAlpha = JAGGED_ALPHA;
    strokeLine(context, scene, placed, smoothedPx, { dash: style.dash });
  } else {
    // A halo, or an eval line would vanish where it runs through its train run's noise.
    context.globalAlpha = 0.75;
    if (style.marker) strokeLine(context, scene, placed, smoothedPx, { width: 3.5, colour: ink.surface });
    context.globalAlpha = 1;
    strokeLine(context, scene, placed, smoothedPx, { width: LINE_WIDTH_PX, dash: style.dash });
  }
  context.globalAlpha = 1;
}

/** A line that swings up and down in every column fills a band, which should let those behind it show. */
function isJagged(scene: Scene, { smoothedPx }: PlacedLine): boolean {
  if (smoothedPx.length < plotWidth(scene)) return false;
  const enough = 5 * plotWidth(scene);
  let travel = 0;
  for (let row = 1; row < smoothedPx.length && travel <= enough; row++) {
    // Capped, so that a few spikes do not count as noise.
    travel += Math.min(Math.abs(smoothedPx[row] - smoothedPx[row - 1]) || 0, 20);
  }
  return travel > enough;
}

/** Smoothing flattens a spike and leaves it a faint thread, so it is drawn again at full strength. */
function paintSpikeStems(context: Context, scene: Scene, placed: PlacedLine): void {
  const { xPx, rawPx, smoothedPx, spikes, style } = placed;
  context.strokeStyle = style.colour;
  context.lineWidth = 1;
  context.beginPath();
  for (const row of spikes)
    traceSegment(context, xPx[row], smoothedPx[row], xPx[row], rawPx[row], scene.plot);
  context.stroke();
}

export function paintSpikeTips(context: Context, scene: Scene, placed: PlacedLine): void {
  for (const row of placed.spikes) paintDot(context, scene, placed, row, 2.3);
}

function isSparse(scene: Scene, { line, xPx }: PlacedLine): boolean {
  const room = plotWidth(scene) / DOT_SPACING_PX;
  return (line.exact || line.points <= room) && xPx.filter((x) => isInWindow(scene, x)).length <= room;
}

/** Dots every logged value, or else only those that the segments would not show. */
export function paintDots(context: Context, scene: Scene, placed: PlacedLine, everyRow: boolean): void {
  const { xPx, rawPx } = placed;
  const isStacked = xPx.every((x) => x === xPx[0]);
  if (!everyRow && !isStacked && isUnbroken(placed)) return;
  let joinsNext = false;
  for (let row = 0; row < xPx.length; row++) {
    const isJoined: boolean = joinsNext;
    joinsNext = joinsPrevious(placed, rawPx, row + 1);
    const isAlone = !isJoined && !joinsNext;
    if (everyRow || isAlone || isStacked) paintDot(context, scene, placed, row, isAlone ? 3 : 2);
  }
}

function isUnbroken({ line, xPx, rawPx }: PlacedLine): boolean {
  return !hasBreaks(line) && !xPx.includes(Number.NaN) && !rawPx.includes(Number.NaN);
}

function paintDot(
  context: Context,
  scene: Scene,
  { xPx, rawPx, style }: PlacedLine,
  row: number,
  radius: number,
): void {
  if (!isInPlot(scene, xPx[row], rawPx[row])) return;
  context.fillStyle = style.colour;
  context.beginPath();
  addDot(context, xPx[row], rawPx[row], radius);
  context.fill();
}

function paintMarkers(
  context: Context,
  scene: Scene,
  { xPx, smoothedPx, style }: PlacedLine,
  ink: Ink,
): void {
  const shape = new Path2D(style.marker ?? "");
  context.fillStyle = ink.surface;
  context.strokeStyle = style.colour;
  context.lineWidth = 1.4;
  let lastX = -Infinity;
  xPx.forEach((x, row) => {
    if (Math.abs(x - lastX) < MARKER_SPACING_PX || !isInPlot(scene, x, smoothedPx[row])) return;
    lastX = x;
    context.save();
    context.translate(x, smoothedPx[row]);
    context.fill(shape);
    context.stroke(shape);
    context.restore();
  });
}
