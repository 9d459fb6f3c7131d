import type { NameShortener } from "./shortNames";

let ruler: CanvasRenderingContext2D | null | undefined;

/** The width of text in the page's font, where every digit is as wide as a zero. */
export function textWidth(text: string, fontPx: number): number {
  if (ruler === undefined) {
    ruler = document.createElement("canvas").getContext("2d");
    if (ruler) ruler.font = "12px system-ui, sans-serif";
  }
  return ((ruler?.measureText(text.replace(/\d/g, "0")).width ?? 0) * fontPx) / 12;
}

interface Props {
  name: string;
  shortener: NameShortener;
  roomPx: number;
  fontPx: number;
  className?: string;
}

/** A name, cut down to its room. What is still too long loses its start. */
export function ShortName({ name, shortener, roomPx, fontPx, className = "" }: Props) {
  return (
    <span className={`clip-start ${className}`}>
      <bdi>{shortener.shorten(name, (text) => textWidth(text, fontPx) <= roomPx)}</bdi>
    </span>
  );
}
