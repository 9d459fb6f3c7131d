import type { Frame, Layout, Statistics, Tile } from "../api/live";

export function layoutOf(parts: Partial<Layout>): Layout {
  const plain = {
    rows: [0],
    columns: [1],
    wrap_axis: null,
    wrap_columns: 1,
    slice_axes: [],
    color_axis: null,
  };
  return { kind: "matrix", height: 1, width: 1, ...plain, ...parts };
}

function statisticsOf(values: number[]): Statistics {
  const finite = values.filter(Number.isFinite);
  const [min, max] = finite.length > 0 ? [Math.min(...finite), Math.max(...finite)] : [null, null];
  const counts = { zeros: 0, nan: 0, positive_infinity: 0, negative_infinity: 0 };
  return { count: finite.length, min, max, mean: null, std: null, histogram: [], ...counts };
}

/** A matrix of one row, unless `parts` say otherwise. */
export function tileOf(values: number[], parts: Partial<Tile> = {}): Tile {
  const width = values.length;
  return {
    ...{ name: "w", source: "variables", mode: "value", window: 1, step: "0", dtype: "float32" },
    ...{ shape: [1, width], layout: layoutOf({ width }), slice: [], flat: false },
    ...{ region: [0, 0, 1, width], bin: 1, height: 1, width, planes: 1 },
    stats: statisticsOf(values),
    values: Float32Array.from(values),
    ...parts,
  };
}

export function frameOf(step: number, parts: Partial<Frame> = {}): Frame {
  const empty = { tiles: new Map(), problems: new Map() };
  return { id: `f${step}`, session: "s", step: String(step), fps: 10, bytes: 1, ...empty, ...parts };
}
