import type { Axis, ChartData, Interval, Line } from "../../../api/scalars";
import type { RunStyle, RunStyles } from "../../../state/runStyles";
import type { Size } from "../../../ui/useSize";
import { labelWidth, xTicksFor, yTicksFor } from "./axes";
import { Scale, usableDomain } from "./scale";
import { findSpikes } from "./spikes";
import type { Tick } from "./ticks";
import { valueRange } from "./valueRange";

export interface Point {
  x: number;
  y: number;
}

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** A line with the place of each row, in CSS pixels. NaN where the scale has no place for it. */
export interface PlacedLine {
  line: Line;
  style: RunStyle;
  xPx: Float64Array;
  rawPx: Float64Array;
  smoothedPx: Float64Array;
  /** The rows whose raw value is a spike. */
  spikes: number[];
}

/** Everything that is needed to paint a chart or to find what lies under the pointer. */
export interface Scene {
  size: Size;
  plot: Box;
  axis: Axis;
  /** The x range of all the data, whatever the zoom. */
  extent: Interval | null;
  isSmoothed: boolean;
  xScale: Scale;
  yScale: Scale;
  xTicks: Tick[];
  yTicks: Tick[];
  lines: PlacedLine[];
}

export interface SceneOptions {
  size: Size;
  xWindow: Interval | null;
  yWindow: Interval | null;
  logY: boolean;
  ignoreOutliers: boolean;
}

const MARGIN_PX = { top: 2, right: 8, bottom: 18, leastLeft: 36 };
/** Between the plot's edge and the domain's ends: room for dots at the sides, and for marks above and below. */
const INSET_PX = { x: 4, y: 11 };

const SUPERSEDED_LOOK = { dash: [1.5, 3], marker: null };

export function buildScene(data: ChartData, styles: RunStyles, options: SceneOptions): Scene {
  const { size, logY } = options;
  const { axis, logX } = data.query;
  const xDomain = usableDomain(options.xWindow ?? data.extent, logX, 1);
  const yDomain = usableDomain(
    options.yWindow ?? valueRange(data.lines, xDomain, logY, options.ignoreOutliers),
    logY,
  );

  const top = MARGIN_PX.top;
  const bottom = size.height - MARGIN_PX.bottom;
  const yScale = new Scale(yDomain, logY, bottom - INSET_PX.y, top + INSET_PX.y);
  const yTicks = yTicksFor(yDomain, logY, bottom - top);

  const left = Math.max(labelWidth(yTicks) + 9, MARGIN_PX.leastLeft);
  const right = size.width - MARGIN_PX.right;
  const xScale = new Scale(xDomain, logX, left + INSET_PX.x, right - INSET_PX.x);

  const lines = data.lines.flatMap((line): PlacedLine | [] => {
    const runStyle = styles.get(line.runName);
    if (!runStyle) return [];
    const style = line.superseded ? { ...runStyle, ...SUPERSEDED_LOOK } : runStyle;
    const rawPx = yScale.pixels(line.values);
    const smoothedPx = data.isSmoothed ? yScale.pixels(line.smoothed) : rawPx;
    return {
      line,
      style,
      xPx: xScale.pixels(line.x),
      rawPx,
      smoothedPx,
      spikes: findSpikes(rawPx),
    };
  });

  return {
    size,
    plot: { left, top, right, bottom },
    axis,
    extent: data.extent,
    isSmoothed: data.isSmoothed,
    xScale,
    yScale,
    xTicks: xTicksFor(axis, xScale),
    yTicks,
    lines,
  };
}

export function isInWindow({ plot }: Scene, xPx: number): boolean {
  return xPx >= plot.left && xPx <= plot.right;
}

/** Whether any row, or any segment between two rows, lies in the window. */
export function showsAnything(scene: Scene): boolean {
  return scene.lines.some(
    ({ xPx }) => xPx.some((x) => x <= scene.plot.right) && xPx.some((x) => x >= scene.plot.left),
  );
}

export function pointCount(scene: Scene): number {
  return scene.lines.reduce((sum, { line }) => sum + line.points, 0);
}
