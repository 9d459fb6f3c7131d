export const FONT_FAMILY = "system-ui, sans-serif";
export const LABEL_PX = 12;
export const DETAIL_PX = 10;

/** Null outside a browser, where an estimate has to do. */
const ruler = typeof document === "undefined" ? null : document.createElement("canvas").getContext("2d");

export function textWidth(text: string, sizePx: number, isBold = false): number {
  if (!ruler) return Math.ceil(0.6 * text.length * sizePx);
  ruler.font = `${isBold ? 600 : 400} ${sizePx}px ${FONT_FAMILY}`;
  return Math.ceil(ruler.measureText(text).width);
}

/** Cuts the middle out, since names differ at both ends. */
export function abridge(text: string, mostCharacters: number): string {
  if (text.length <= mostCharacters) return text;
  const kept = Math.floor((mostCharacters - 1) / 2);
  return `${text.slice(0, kept)}…${text.slice(-kept)}`;
}

export function fitText(text: string, sizePx: number, room: number): string {
  const width = textWidth(text, sizePx);
  return width <= room ? text : abridge(text, Math.max(Math.floor((text.length * room) / width) - 1, 3));
}
