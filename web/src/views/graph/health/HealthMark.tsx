import { Soundness } from "../../../api/stepGraph";
import type { Inks } from "../colour/inks";
import type { Point } from "../layout/geometry";

interface Props extends Point {
  soundness: number;
  colour: string;
  inks: Inks;
}

const BURST = `M${Array.from({ length: 16 }, (_, corner) => {
  const [radius, angle] = [corner % 2 ? 6.2 : 9, (corner * Math.PI) / 8];
  return `${(radius * Math.sin(angle)).toFixed(1)} ${(radius * Math.cos(angle)).toFixed(1)}`;
}).join("L")}Z`;

/** A burst for an origin, an arrow for what inherits, a tick for what is allowed. The rest have none. */
export function HealthMark({ x, y, soundness, colour, inks }: Props) {
  const at = { transform: `translate(${x} ${y})`, strokeWidth: 1.5, strokeLinejoin: "round" } as const;
  switch (soundness) {
    case Soundness.origin:
      return (
        <g data-mark="origin" {...at}>
          <path d={BURST} fill={colour} />
          <path d="M0 -4V1M0 2.5V4.2" stroke={inks.surface} strokeWidth={1.8} />
        </g>
      );
    case Soundness.inherited:
      return (
        <g data-mark="inherited" {...at}>
          <circle r={6} fill={colour} />
          <path d="M0 -3.4V3M-2.6 .5L0 3.1L2.6 .5" fill="none" stroke={inks.surface} />
        </g>
      );
    case Soundness.allowed:
      return (
        <g data-mark="allowed" {...at} stroke={colour}>
          <rect x={-5.5} y={-5.5} width={11} height={11} rx={2} fill={inks.surface} />
          <path d="M-3 0L-.8 2.4L3 -2.4" fill="none" />
        </g>
      );
    default:
      return null;
  }
}
