import { clamp } from "./layout/geometry";

/** A bar beside a number that says the same. */
export function Meter({ part, whole, colour }: { part: number; whole: number; colour?: string }) {
  const share = whole > 0 ? clamp(part / whole, 0, 1) : 0;
  return (
    <span className="graph-meter">
      <span style={{ width: `${100 * share}%`, background: colour }} />
    </span>
  );
}
