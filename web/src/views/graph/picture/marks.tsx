// The flags that the picture and its legend share.

import type { Inks } from "../colour/inks";
import type { Point } from "../layout/geometry";

type Props = Point & { inks: Inks };

export function WarningMark({ x, y, inks }: Props) {
  return (
    <g data-mark="unhonoured" transform={`translate(${x} ${y})`} stroke={inks.surface} strokeLinejoin="round">
      <path d="M0 -7L8 6H-8Z" fill={inks.warning} />
      <path d="M0 -2.5V1.5M0 2.7V4.2" strokeWidth={1.5} />
    </g>
  );
}

export function CrossingMark({ x, y, inks }: Props) {
  return <path data-mark="crossing" d={`M${x} ${y - 4}l4 4l-4 4l-4 -4Z`} fill={inks.crossing} />;
}
