import { useMemo } from "react";
import { ShortName } from "../../ui/ShortName";
import { Swatch } from "../../ui/Swatch";
import { NameShortener } from "../../ui/shortNames";
import type { PlacedLine, Scene } from "./chart/scene";

/** The swatch and the gap after it. */
export const SWATCH_PX = 27;

export function useLineShortener(scene: Scene | null): NameShortener {
  return useMemo(() => new NameShortener(scene?.lines.map(({ name }) => name) ?? []), [scene]);
}

interface Props {
  placed: PlacedLine;
  shortener: NameShortener;
  /** For the swatch and the name together. */
  roomPx: number;
  fontPx: number;
}

export function LineName({ placed, shortener, roomPx, fontPx }: Props) {
  return (
    <>
      <Swatch style={placed.style} />
      <ShortName name={placed.name} shortener={shortener} roomPx={roomPx - SWATCH_PX} fontPx={fontPx} />
    </>
  );
}
