import type { Tile, Worker } from "../../api/live";
import { formatExact, formatRounded, formatSingle } from "../../ui/format";

type Typed = Pick<Tile, "values">;

/** The shortest text that reads back as the same value, in the precision that it was sent in. */
export function formatValue(value: number, { values }: Typed): string {
  return values instanceof Float64Array ? formatExact(value) : formatSingle(value);
}

/** With as many digits as fit in `room` characters. */
export function formatInCell(value: number, tile: Typed, room: number): string {
  let text = formatValue(value, tile);
  for (let digits = Math.min(room, 16); text.length > room && digits > 0; digits--)
    text = formatRounded(value, digits);
  return text;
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
