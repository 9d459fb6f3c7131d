import { request, requestWithJson } from "./http";

export const SOURCES = ["frames", "variables", "gradients", "activations", "arrays"] as const;
export type Source = (typeof SOURCES)[number];

export const MODES = ["value", "variance", "change"] as const;
export type Mode = (typeof MODES)[number];

export const MOST_VIEWS = 64;
export const LONGEST_TILE_SIDE = 2048;

export interface WorkerName {
  run: string;
  worker: string;
}

export interface Worker extends WorkerName {
  state: "running" | "stalled" | "finished" | "killed" | "unreadable";
  /** In decimal, since a step may be beyond a double. */
  step: string | null;
  /** Changes when the trainer restarts. */
  session: string;
  catalog_revision: number;
  host: string;
  pid: number;
  cannot_watch: string | null;
}

/** Maps a tensor to a picture of `height` by `width` cells, which is a grid of equal panels. */
export interface Layout {
  kind: "vector" | "matrix" | "kernel" | "channels" | "image";
  height: number;
  width: number;
  /** The axes that count through a panel's rows, outermost first. */
  rows: number[];
  columns: number[];
  /** The axis that picks the panel. Panels past its size are padding. */
  wrap_axis: number | null;
  wrap_columns: number;
  slice_axes: number[];
  color_axis: number | null;
}

export interface TensorEntry {
  name: string;
  source: Source;
  shape: number[] | null;
  dtype: string | null;
  layout: Layout | null;
}

export type Region = [top: number, left: number, height: number, width: number];

/** What a card asks of the trainer. */
export interface TensorView {
  name: string;
  mode: Mode;
  window: number;
  slice: readonly number[];
  region: Region | null;
  size: [height: number, width: number];
  flat: boolean;
}

/** Of the whole tensor. The measures are null if no value is finite. */
export interface Statistics {
  count: number;
  min: number | null;
  max: number | null;
  mean: number | null;
  std: number | null;
  zeros: number;
  nan: number;
  positive_infinity: number;
  negative_infinity: number;
  /** Equal widths from `min` to `max`. */
  histogram: number[];
}

export interface Tile {
  name: string;
  source: Source;
  mode: Mode;
  window: number;
  step: string;
  shape: number[];
  dtype: string;
  layout: Layout;
  slice: number[];
  flat: boolean;
  region: Region;
  /** Each value stands for a square of this many cells a side. */
  bin: number;
  height: number;
  width: number;
  planes: number;
  stats: Statistics;
  values: Float32Array | Float64Array;
}

export interface Frame {
  id: string;
  session: string;
  step: string;
  /** The rate that the trainer can afford. */
  fps: number;
  tiles: ReadonlyMap<string, Tile>;
  /** Why a tensor that was asked for has no tile. */
  problems: ReadonlyMap<string, string>;
  bytes: number;
}

type TileHeader = Omit<Tile, "values"> & { type: "f32" | "f64"; offset: number; problem: string | null };

const MAGIC = "TGLIVE1\n";
const PREAMBLE_BYTES = 16;

/** The tiles' values are views of `buffer`. */
export function decodeFrame(buffer: ArrayBuffer): Frame {
  const text = (start: number, end: number) => new TextDecoder().decode(buffer.slice(start, end));
  if (buffer.byteLength < PREAMBLE_BYTES || text(0, MAGIC.length) !== MAGIC) {
    throw new Error("The server's answer is not a frame. If tensorglass was updated, reload the page.");
  }
  const cutShort = () => new Error("A frame arrived cut short. The next one replaces it.");
  const payload = PREAMBLE_BYTES + new DataView(buffer).getUint32(MAGIC.length, true);
  if (payload > buffer.byteLength) throw cutShort();
  const { id, session, step, fps, tiles: headers } = JSON.parse(text(PREAMBLE_BYTES, payload));

  const tiles = new Map<string, Tile>();
  const problems = new Map<string, string>();
  for (const { type, offset, problem, ...tile } of headers as TileHeader[]) {
    if (problem) {
      problems.set(tile.name, problem);
      continue;
    }
    const Values = type === "f64" ? Float64Array : Float32Array;
    const count = tile.planes * tile.height * tile.width;
    if (payload + offset + count * Values.BYTES_PER_ELEMENT > buffer.byteLength) throw cutShort();
    tiles.set(tile.name, { ...tile, values: new Values(buffer, payload + offset, count) });
  }
  return { id, session, step, fps, tiles, problems, bytes: buffer.byteLength };
}

/** A request that hangs would otherwise stop its loop for good. */
const patience = () => AbortSignal.timeout(20_000);

export async function fetchWorkers(): Promise<Worker[]> {
  return (await (await request("api/live", { signal: patience() })).json()).workers;
}

export async function fetchTensors({ run, worker }: WorkerName): Promise<TensorEntry[]> {
  const path = `api/live/tensors?${new URLSearchParams({ run, worker })}`;
  return (await (await request(path, { signal: patience() })).json()).tensors;
}

export interface FrameRequest extends WorkerName {
  viewer: string;
  /** The id of the frame at hand, or "". */
  after: string;
  fps: number;
  /** None gives the lease up. */
  views: TensorView[];
}

/** Renews the viewer's lease. Null if there is no new frame. */
export async function fetchFrame(asked: FrameRequest): Promise<Frame | null> {
  // The lease is also given up as the page closes.
  const options = { signal: patience(), keepalive: asked.views.length === 0 };
  const response = await requestWithJson("api/live/frame", JSON.stringify(asked), options);
  return response.status === 204 ? null : decodeFrame(await response.arrayBuffer());
}
