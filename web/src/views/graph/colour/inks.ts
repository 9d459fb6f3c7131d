import { PALETTE, type Theme } from "../../../state/palette";

/** The picture carries its colours in attributes, so that an exported copy needs no style sheet. */
export interface Inks {
  theme: Theme;
  surface: string;
  text: string;
  muted: string;
  accent: string;
  warning: string;
  error: string;
  line: string;
  /** The hue of boxes that have no colour of their own. */
  neutral: string;
  crossing: string;
}

/** The first six colours match ui/base.css. */
export const INKS: Record<Theme, Inks> = {
  light: {
    theme: "light",
    surface: "#ffffff",
    text: "#1c2128",
    muted: "#5c6572",
    accent: "#0b64c0",
    warning: "#955f00",
    error: "#c22d1c",
    line: "#8d96a3",
    neutral: "#71819a",
    crossing: "#a23a8c",
  },
  dark: {
    theme: "dark",
    surface: "#1a1e24",
    text: "#e2e6eb",
    muted: "#9aa3af",
    accent: "#78b7f7",
    warning: "#f0b440",
    error: "#ff8573",
    line: "#6b7583",
    neutral: "#8595ad",
    crossing: "#e08fd0",
  },
};

export const Hue = { blue: 0, orange: 1, green: 2, pink: 3, vermilion: 4, sky: 5 } as const;

/** The palette ends with grey, which here means "nothing known". */
export const HUE_COUNT = PALETTE.length - 1;

export function hue(index: number, { theme }: Inks): string {
  return PALETTE[index % HUE_COUNT][theme];
}

/** Both colours are "#rrggbb". */
export function mix(from: string, to: string, amount: number): string {
  const channel = (at: number) => {
    const [start, end] = [from, to].map((colour) => Number.parseInt(colour.slice(at, at + 2), 16));
    return Math.round(start + (end - start) * amount)
      .toString(16)
      .padStart(2, "0");
  };
  return `#${channel(1)}${channel(3)}${channel(5)}`;
}
