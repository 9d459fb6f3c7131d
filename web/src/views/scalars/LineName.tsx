import { useMemo } from "react";
import { formatCount, plural } from "../../ui/format";
import { ShortName } from "../../ui/ShortName";
import { Swatch } from "../../ui/Swatch";
import { NameShortener } from "../../ui/shortNames";
import type { PlacedLine, Scene } from "./chart/scene";

/** The swatch and the gap after it. */
export const SWATCH_PX = 27;

/** The mark of a line on the right axis, and the gap before it. */
export const SIDE_PX = 18;
const MOST_NAMED_MEMBERS = 12;

/** For a title: the whole name, and who is in a group. */
export function describeLine({ name, line: { group } }: PlacedLine): string {
  if (!group) return name;
  const others = group.members.length - MOST_NAMED_MEMBERS;
  return [
    `${name}: ${plural(group.members.length, "run")}`,
    ...group.members.slice(0, MOST_NAMED_MEMBERS),
    ...(others > 0 ? [`and ${formatCount(others)} more`] : []),
  ].join("\n");
}

export function useLineShortener(scene: Scene | null): NameShortener {
  return useMemo(() => new NameShortener(scene?.lines.map(({ name }) => name) ?? []), [scene]);
}

interface Props {
  placed: PlacedLine;
  shortener: NameShortener;
  /** For the swatch and the name together. */
  roomPx: number;
  fontPx: number;
  swatchPx?: number;
}

export function LineName({ placed, shortener, roomPx, fontPx, swatchPx = SWATCH_PX }: Props) {
  const isOnRight = placed.side === "right";
  const namePx = roomPx - swatchPx - (isOnRight ? SIDE_PX : 0);
  return (
    <>
      <Swatch style={placed.style} />
      <ShortName name={placed.name} shortener={shortener} roomPx={namePx} fontPx={fontPx} />
      {isOnRight && (
        <span className="right-axis" role="img" aria-label="On the right axis" title="On the right axis" />
      )}
    </>
  );
}
