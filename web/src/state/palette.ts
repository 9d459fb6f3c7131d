export type Theme = "light" | "dark";

/**
 * Okabe and Ito's colours, then some of Paul Tol's, both made for colour-blind readers. Each is shifted in
 * lightness to stand out from its theme's background. The most distinct come first.
 */
export const PALETTE: readonly ({ name: string } & Record<Theme, string>)[] = [
  { name: "Blue", light: "#0072b2", dark: "#3d9be9" },
  { name: "Orange", light: "#d98c00", dark: "#f0a91e" },
  { name: "Green", light: "#009e73", dark: "#1fbf92" },
  { name: "Pink", light: "#cc6ba1", dark: "#e592bf" },
  { name: "Vermilion", light: "#c94f00", dark: "#f06a2b" },
  { name: "Sky", light: "#42a9e3", dark: "#9bdcfa" },
  { name: "Indigo", light: "#332288", dark: "#8f7ff0" },
  { name: "Olive", light: "#8f8f24", dark: "#ece45e" },
  { name: "Wine", light: "#882255", dark: "#c9527f" },
  { name: "Grey", light: "#5f6670", dark: "#b4bac2" },
];

/** An index into the palette, which follows the theme, or a fixed "#rrggbb". */
export type ColourChoice = number | string;

export function resolveColour(choice: ColourChoice, theme: Theme): string {
  return typeof choice === "number" ? PALETTE[choice][theme] : choice;
}

export function formatColour(choice: ColourChoice): string {
  return typeof choice === "number" ? PALETTE[choice].name.toLowerCase() : choice.slice(1);
}

export function parseColour(text: string): ColourChoice | undefined {
  if (/^[0-9a-f]{6}$/i.test(text)) return `#${text}`;
  const index = PALETTE.findIndex((colour) => colour.name.toLowerCase() === text);
  return index < 0 ? undefined : index;
}
