import type { Tile, Worker } from "../../api/live";
import { formatExact, formatRounded } from "../../ui/format";

type Typed = Pick<Tile, "values">;

/** The shortest text that reads back as the same value, in the precision that it was sent in. */
export function formatValue(value: number, { values }: Typed): string {
  if (values instanceof Float64Array || !Number.isFinite(value) || value === 0) return formatExact(value);
  if (Number.isSafeInteger(value)) return String(value);
  for (let digits = 1; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value || short === value) return String(short);
  }
}

/** With as many digits as fit in `room` characters. */
export function formatInCell(value: number, tile: Typed, room: number): string {
  let text = formatValue(value, tile);
  for (let digits = Math.min(room, 16); text.length > room && digits > 0; digits--)
    text = formatRounded(value, digits);
  return text;
}

export function formatShape(shape: readonly number[]): string {
  return shape.length === 0 ? "scalar" : shape.map((size) => (size < 0 ? "?" : size)).join("×");
}

/** Never rounds to none or to all. */
export function formatShare(share: number): string {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return `${Number((100 * share).toFixed(1))}%`;
}

export function describeMode({ mode, window }: Pick<Tile, "mode" | "window">): string {
  return mode === "variance" ? `variance of ${window}` : mode;
}

export const STATE_HINTS: Record<Worker["state"], string> = {
  running: "The trainer is running",
  stalled: "The trainer is alive, but is stopped or has not been heard from",
  finished: "The trainer has finished. Its last frame is shown.",
  killed: "The trainer ended without closing. Its last frame is shown.",
  unreadable: "The trainer's files cannot be read",
};
