import type { Finding } from "./findings";
import { request } from "./http";
import { Lull } from "./lull";

export interface DumpEntry {
  name: string;
  kind: "capture" | "tfdbg-v1" | "tfdbg-v2";
  path: string;
  /** Changes as the dump grows. */
  revision: string;
  run: string | null;
  /** Set for the capture of a paused worker. */
  worker: string | null;
  step: string | null;
  label: string;
  reason: string;
  wall_time: number;
}

/** JSON has no NaN or Inf, and no integer beyond a double, so those come as text. */
export type Numeric = number | string;

export type Flaw = "nan" | "-inf" | "+inf" | "unspecified";
export type Blame = "none" | "allowed" | "origin" | "inherited";

type Count = "count" | "nan" | "negative_infinity" | "positive_infinity" | "negative" | "zero" | "positive";

/** Null is what the dump did not record. The measures are of the finite values. */
export type Health = Record<Count, number | null> & Record<"min" | "max" | "mean" | "std", Numeric | null>;

/** One output of one execution of an op. Ids count in the order of execution. */
export interface Row {
  id: number;
  name: string;
  node: string;
  slot: number;
  op: string;
  pass: "unknown" | "input" | "forward" | "backward" | "update" | "result";
  device: string | null;
  step: number;
  step_index: number;
  shape: number[] | null;
  dtype: string | null;
  flaws: Flaw[];
  is_measured: boolean;
  blame: Blame;
  health: Health;
  has_value: boolean;
  no_value: string | null;
  /** The paused trainer still has the values, and sends them if asked. */
  is_held: boolean;
}

export type Input = Row | { id: null; name: string };

export interface StackFrame {
  file: string;
  line: number;
  function: string;
  text: string | null;
  is_user: boolean;
  has_source: boolean;
}

export interface Tensor extends Row {
  inputs: Input[];
  consumers: Row[];
  /** Outermost first. */
  stack: StackFrame[];
  /** The innermost of the user's frames. */
  source: StackFrame | null;
  /** From the origin of its bad values to the last tensor that they spoil. It may be cut short. */
  path: Row[];
  path_length: number;
  occurrence: number;
  occurrences: number;
}

export interface FirstBad extends Tensor {
  first_element: { index: number[]; value: Numeric; inputs: (Numeric | null)[] } | null;
  hint: string | null;
}

export interface Step {
  index: number;
  number: number;
  label: string;
  wall_time: number;
  /** Its tensors' ids, up to but without `end`. */
  begin: number;
  end: number;
  bad: number;
}

/** The bad values that are meant. */
export interface Allowance {
  ops: string;
  negative_infinity: boolean;
}

export interface Dump {
  kind: DumpEntry["kind"];
  mode: string;
  framework: string;
  reason: string;
  notes: string[];
  findings: Finding[];
  allowance: Allowance;
  tensor_count: number;
  is_measured: boolean;
  steps: Step[];
  first_bad: FirstBad | null;
  alerts: Row[];
  alert_count: number;
}

export interface TensorPage {
  total: number;
  offset: number;
  tensors: Row[];
  located: number | null;
}

export interface Timeline {
  begin: number;
  end: number;
  bins: { begin: number; end: number; blame: Blame; flaws: Flaw[]; first: number }[];
}

/** A slice as a matrix: its last axis across, and all the others down. */
export interface Values {
  shape: number[];
  dtype: string;
  health: Health;
  histogram: { min: number; max: number; counts: number[] } | null;
  first_bad: number[] | null;
  rows: number;
  columns: number;
  /** Each cell stands for this many rows and columns. */
  row_bin: number;
  column_bin: number;
  height: number;
  width: number;
  cells: Numeric[];
  is_integer: boolean;
}

export interface SourceFile {
  file: string;
  is_user: boolean;
  has_source: boolean;
  ops: number;
}

export interface Source {
  file: string;
  lines: string[];
  marks: { line: number; count: number; blame: Blame; tensors: { id: number; name: string }[] }[];
}

/** A dump, and how to judge it. With no allowance, the capture's own holds. */
export interface Subject {
  dump: string;
  allowance: Allowance | null;
}

export interface TensorFilter {
  /** The index of a step. All of them if absent. */
  step?: number;
  name?: string;
  type?: string;
  bad?: boolean;
}

type Params = Record<string, string | number | boolean | undefined>;

function pathOf(route: string, { dump, allowance }: Subject, params: Params): string {
  const query = new URLSearchParams({ dump });
  const all = { allow: allowance?.ops, allow_negative_infinity: allowance?.negative_infinity, ...params };
  for (const [key, value] of Object.entries(all)) {
    if (value !== undefined) query.set(key, String(typeof value === "boolean" ? Number(value) : value));
  }
  return `api/debug/${route}?${query}`;
}

export const dumpReading = new Lull(50, 1000);

function ask<Reply>(route: string, subject: Subject, params: Params = {}): Promise<Reply> {
  return dumpReading.during(request(pathOf(route, subject, params)).then((reply) => reply.json()));
}

export async function fetchDumps(): Promise<DumpEntry[]> {
  return (await (await request("api/debug/dumps", { signal: AbortSignal.timeout(60_000) })).json()).dumps;
}

export function fetchDump(subject: Subject): Promise<Dump> {
  return ask("dump", subject);
}

export function fetchRows(
  subject: Subject,
  query: TensorFilter & { offset?: number; limit: number; locate?: number },
): Promise<TensorPage> {
  return ask("tensors", subject, { ...query });
}

export function fetchTensor(subject: Subject, id: number): Promise<Tensor> {
  return ask("tensor", subject, { id });
}

export function fetchTimeline(subject: Subject, begin: number, end: number, bins: number): Promise<Timeline> {
  return ask("timeline", subject, { begin, end, bins });
}

/** The reply has at most `rows` by `columns` cells. */
export function fetchValues(subject: Subject, id: number, slice: string, rows: number, columns: number) {
  return ask<Values>("values", subject, { id, slice, rows, columns });
}

export async function fetchNpy(subject: Subject, id: number, slice: string): Promise<Blob> {
  return (await request(pathOf("npy", subject, { id, slice }))).blob();
}

export async function fetchSourceFiles(subject: Subject, step: number): Promise<SourceFile[]> {
  return (await ask<{ files: SourceFile[] }>("sources", subject, { step })).files;
}

export function fetchSource(subject: Subject, file: string, step: number): Promise<Source> {
  return ask("source", subject, { file, step });
}
