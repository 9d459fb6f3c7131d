import {
  interpolateCividis,
  interpolateInferno,
  interpolateMagma,
  interpolatePlasma,
  interpolatePuOr,
  interpolateRdBu,
  interpolateViridis,
} from "d3-scale-chromatic";

export type Rgb = readonly [red: number, green: number, blue: number];

/** Odd, so that a diverging map has a level for zero. */
export const LEVELS = 255;

/** Far from every colour of every map. */
export const NON_FINITE = {
  nan: { label: "NaN", colour: [255, 0, 255] },
  positive_infinity: { label: "+Inf", colour: [0, 255, 0] },
  negative_infinity: { label: "-Inf", colour: [0, 255, 255] },
} as const;

function fromCss(interpolate: (share: number) => string): (share: number) => Rgb {
  return (share) => {
    const css = interpolate(share);
    const isHex = css.startsWith("#");
    const [red, green, blue] = (css.match(isHex ? /\w\w/g : /\d+/g) ?? []).map((part) =>
      Number.parseInt(part, isHex ? 16 : 10),
    );
    return [red, green, blue];
  };
}

function through(...stops: Rgb[]): (share: number) => Rgb {
  return (share) => {
    const position = share * (stops.length - 1);
    const index = Math.min(Math.floor(position), stops.length - 2);
    const mix = (channel: number) =>
      Math.round(
        stops[index][channel] + (position - index) * (stops[index + 1][channel] - stops[index][channel]),
      );
    return [mix(0), mix(1), mix(2)];
  };
}

export const COLOUR_MAPS = {
  viridis: { title: "Viridis", diverges: false, at: fromCss(interpolateViridis) },
  magma: { title: "Magma", diverges: false, at: fromCss(interpolateMagma) },
  inferno: { title: "Inferno", diverges: false, at: fromCss(interpolateInferno) },
  plasma: { title: "Plasma", diverges: false, at: fromCss(interpolatePlasma) },
  cividis: { title: "Cividis", diverges: false, at: fromCss(interpolateCividis) },
  grey: { title: "Grey", diverges: false, at: through([0, 0, 0], [255, 255, 255]) },
  blueRed: { title: "Blue, white, red", diverges: true, at: fromCss((share) => interpolateRdBu(1 - share)) },
  purpleOrange: { title: "Purple, white, orange", diverges: true, at: fromCss(interpolatePuOr) },
  blueOrange: {
    title: "Blue, black, orange",
    diverges: true,
    at: through([176, 214, 255], [48, 122, 205], [20, 20, 24], [196, 92, 34], [255, 204, 150]),
  },
};

export type MapName = keyof typeof COLOUR_MAPS;
export type MapChoice = MapName | "auto";
export const MAP_NAMES = Object.keys(COLOUR_MAPS) as MapName[];
export const MAP_CHOICES: readonly MapChoice[] = ["auto", ...MAP_NAMES];

/** As ImageData holds it, read as one little-endian word. */
export function pack([red, green, blue]: Rgb, alpha = 255): number {
  return ((alpha << 24) | (blue << 16) | (green << 8) | red) >>> 0;
}

export function unpack(pixel: number): Rgb {
  return [pixel & 255, (pixel >>> 8) & 255, (pixel >>> 16) & 255];
}

export function toCss(colour: Rgb): string {
  return `rgb(${colour.join(" ")})`;
}

const tables = new Map<MapName, Uint32Array>();

export function lookupTable(name: MapName): Uint32Array {
  let table = tables.get(name);
  if (!table) {
    table = Uint32Array.from({ length: LEVELS }, (_, level) =>
      pack(COLOUR_MAPS[name].at(level / (LEVELS - 1))),
    );
    tables.set(name, table);
  }
  return table;
}
