import type { RunStyle } from "../state/runStyles";

/** A sample of a run's line. */
export function Swatch({ style }: { style: RunStyle }) {
  return (
    <svg
      className="swatch"
      viewBox="-11 -5 22 10"
      preserveAspectRatio="xMidYMid slice"
      stroke={style.colour}
      aria-hidden="true"
    >
      <path
        d="M-11 0H11"
        strokeWidth={style.marker ? 2 : 3}
        strokeDasharray={style.dash.join(" ") || undefined}
      />
      {style.marker && <path className="swatch-marker" d={style.marker} />}
    </svg>
  );
}
