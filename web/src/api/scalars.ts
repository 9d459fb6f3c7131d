import type { Run } from "./catalog";
import { type Axis, axisRequest, type Grouping, groupRequest, type XAxis } from "./curves";
import { requestWithJson } from "./http";
import { type ChartSeries, sourcesOfSeries } from "./layouts";
import { unpackColumns } from "./packedColumns";
import { seenHeader } from "./seen";

export type { Axis };

export interface Interval {
  from: number;
  to: number;
}

export interface ChartQuery {
  tag: string;
  /** Whether `tag` is an expression of tags. */
  isExpression?: boolean;
  /** The tags of a custom chart, which take the place of `tag`. */
  series?: readonly ChartSeries[];
  runs: readonly Run[];
  axis: XAxis;
  group?: Grouping | null;
  /** Whether the runs of the groups are wanted as well. */
  members?: boolean;
  baseline?: Run | null;
  /** Null asks for the data's whole extent. */
  window: Interval | null;
  logX: boolean;
  buckets: number;
  smoothing: number;
  superseded: boolean;
}

export interface Restart {
  step: bigint;
  wallTime: number;
  x: number;
  /** False where a job only went on in a new file. */
  supersedes: boolean;
}

/** The columns are equally long, and each row is a logged point or is computed from such. */
export interface Line {
  /** Unique within a chart, and the same for any window. */
  key: string;
  /** Or the name of the group. */
  runName: string;
  writer: number;
  /** The name of its first event file. */
  file: string;
  superseded: boolean;
  /** The length of the whole line, before any window or reduction. */
  points: number;
  /** Whether the rows hold every point in the window. */
  exact: boolean;
  restarts: Restart[];
  steps: BigInt64Array;
  wallTimes: Float64Array;
  /** In the unit of the query's axis. Steps beyond 2^53 are rounded here, and exact in `steps`. */
  x: Float64Array;
  values: Float64Array;
  /** The same array as `values` when there is no smoothing. */
  smoothed: Float64Array;
  flags: Uint8Array;
  /** On a custom chart, which of its series this is. */
  series?: ChartSeries & { index: number };
  band?: { lower: Line; upper: Line };
  group?: {
    /** The names of its runs that have points. */
    members: string[];
    /** How many of them have a finite value at each row. */
    counts: Float64Array;
    /** Whether it was computed at fewer places than its runs have points. Zooming in adds more. */
    isThinned: boolean;
  };
}

export interface LeftOut {
  reason: string;
  runs: string[];
}

export interface ChartData {
  query: ChartQuery;
  isSmoothed: boolean;
  extent: Interval | null;
  lines: Line[];
  hiddenSuperseded: number;
  /** The lines of the runs in the groups. */
  members?: Line[];
  leftOut?: LeftOut[];
}

interface ReplyHeader {
  rows: number;
  smoothed: boolean;
  packed?: boolean;
  extent: [number, number] | null;
  hidden_superseded: number;
  extra?: string[];
  left_out?: { reason: string; runs: number[] }[];
  lines: {
    run: number;
    writer: number;
    file: string;
    superseded: boolean;
    first_row: number;
    rows: number;
    points: number;
    exact: boolean;
    restarts: { step: string; wall_time: number; x?: number | null; supersedes: boolean }[];
    group?: string;
    members?: number[];
    thinned?: boolean;
  }[];
}

export function breaksBefore(line: Line, row: number): boolean {
  return (line.flags[row] & 1) !== 0;
}

/** Whether the line breaks before any row but its first. It looks for each value of the flags with that bit. */
export function hasBreaks({ flags }: Line): boolean {
  return flags.includes(1, 1) || flags.includes(3, 1);
}

/** Whether a run of the group is NaN or infinite at the row, and so does not count in it. */
export function hasBadMember(line: Line, row: number): boolean {
  return (line.flags[row] & 2) !== 0;
}

/** Whether the lines are anything but the logged points, on an axis that those carry themselves. */
export function isComputed({ axis, group, baseline, series }: ChartQuery): boolean {
  const isPlainAxis = axis === "step" || axis === "relative" || axis === "wall";
  return Boolean(!isPlainAxis || group || baseline || series?.some((each) => each.isExpression));
}

function computationOf({ runs, axis, baseline, group, smoothing, superseded }: ChartQuery): object {
  return {
    runs: runs.map((run) => run.id),
    ...axisRequest(axis),
    ...(baseline && { baseline: baseline.id }),
    ...(group && { group: groupRequest(group) }),
    smoothing,
    superseded,
  };
}

function sourceOf({ tag, isExpression }: Pick<ChartSeries, "tag" | "isExpression">): object {
  return isExpression ? { expression: tag } : { tag };
}

/** The body of the request for the query's one tag or expression. */
export function chartRequest(query: ChartQuery): object {
  const { window, logX, buckets } = query;
  return { ...sourceOf(query), ...computationOf(query), ...window, log_x: logX, buckets };
}

export async function fetchChart(query: ChartQuery, signal: AbortSignal): Promise<ChartData> {
  const json = JSON.stringify({ ...chartRequest(query), packed: true });
  const response = await requestWithJson("api/scalars/chart", json, { signal, headers: seenHeader() });
  return decodeChart(await response.arrayBuffer(), query);
}

/** The layout is in docs/api.md and docs/curves-api.md. The lines' columns are views, not copies. */
export function decodeChart(reply: ArrayBuffer, query: ChartQuery): ChartData {
  const headerBytes = new DataView(reply).getUint32(0, true);
  const header: ReplyHeader = JSON.parse(new TextDecoder().decode(new Uint8Array(reply, 4, headerBytes)));
  const columns = [
    "step",
    "time",
    "value",
    ...(header.smoothed ? ["smoothed"] : []),
    ...(header.extra ?? []),
  ];
  const buffer = header.packed
    ? unpackColumns(new DataView(reply, 4 + headerBytes), columns.length, header.rows)
    : reply;
  const columnStart = (column: number) => (header.packed ? 0 : 4 + headerBytes) + column * 8 * header.rows;
  const runsById = new Map(query.runs.map((run) => [run.id, run]));
  const linesOfRun = new Map<Run, number>();

  function runOf(id: number): Run {
    const run = runsById.get(id);
    if (!run) throw new Error(`The server sent run ${id}, which was not asked for.`);
    return run;
  }

  const lines = header.lines.map((line): Line => {
    const run = runOf(line.run);
    const ordinal = linesOfRun.get(run) ?? 0;
    linesOfRun.set(run, ordinal + 1);
    const floats = (name: string) =>
      new Float64Array(buffer, columnStart(columns.indexOf(name)) + 8 * line.first_row, line.rows);
    const origin = query.axis === "relative" ? (run.start_time ?? 0) : 0;

    const steps = new BigInt64Array(buffer, columnStart(0) + 8 * line.first_row, line.rows);
    const wallTimes = floats("time");
    const values = floats("value");
    const ownX = () =>
      query.axis === "step" ? stepsAsDoubles(steps) : wallTimes.map((wallTime) => wallTime - origin);
    const decoded: Line = {
      key: `${ordinal} ${run.name}`,
      runName: run.name,
      writer: line.writer,
      file: line.file,
      superseded: line.superseded,
      points: line.points,
      exact: line.exact,
      restarts: line.restarts.map(({ step, wall_time, x, supersedes }) => ({
        step: BigInt(step),
        wallTime: wall_time,
        x: x ?? (query.axis === "step" ? Number(step) : wall_time - origin),
        supersedes,
      })),
      steps,
      wallTimes,
      x: header.extra ? floats("x") : ownX(),
      values,
      smoothed: header.smoothed ? floats("smoothed") : values,
      flags: new Uint8Array(buffer, columnStart(columns.length) + line.first_row, line.rows),
    };
    if (line.group === undefined) return decoded;

    const edge = (column: Float64Array): Line => ({ ...decoded, values: column, smoothed: column });
    const members = (line.members ?? []).map((id) => runOf(id).name);
    return {
      ...decoded,
      key: `group ${line.group}`,
      runName: line.group,
      group: { members, counts: floats("count"), isThinned: line.thinned ?? false },
      band:
        query.group?.band === "none"
          ? undefined
          : { lower: edge(floats("lower")), upper: edge(floats("upper")) },
    };
  });

  return {
    query,
    isSmoothed: header.smoothed,
    extent: header.extent && { from: header.extent[0], to: header.extent[1] },
    lines,
    hiddenSuperseded: header.hidden_superseded,
    leftOut: header.left_out?.map(({ reason, runs }) => ({ reason, runs: runs.map((id) => runOf(id).name) })),
  };
}

/** Joins each step's halves, because reading a BigInt a row would take most of the decoding's time. */
function stepsAsDoubles(steps: BigInt64Array): Float64Array {
  const halves = new Int32Array(steps.buffer, steps.byteOffset, 2 * steps.length);
  const doubles = new Float64Array(steps.length);
  for (let row = 0; row < doubles.length; row++) {
    doubles[row] = halves[2 * row + 1] * 2 ** 32 + (halves[2 * row] >>> 0);
  }
  return doubles;
}

/** Null stands for all runs, which keeps the URL short when there are thousands. */
export function csvUrl(tags: readonly string[], runs: readonly Run[] | null): string {
  const url = `api/scalars/csv?${tags.map((tag) => `tag=${encodeURIComponent(tag)}`).join("&")}`;
  return runs ? `${url}&runs=${runs.map((run) => run.id).join(",")}` : url;
}

/** Every point of a computed chart. */
export function tableUrl(query: ChartQuery, title: string): string {
  const series = sourcesOfSeries(query.series ?? [query]).map(sourceOf);
  const request = JSON.stringify({ title, series, ...computationOf(query) });
  // Bare commas keep the address of thousands of runs short.
  return `api/scalars/table?request=${encodeURIComponent(request).replaceAll("%2C", ",")}`;
}
