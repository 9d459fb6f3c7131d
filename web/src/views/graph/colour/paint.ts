import type { Item } from "../outline/item";
import { type Inks, mix } from "./inks";

export interface Band {
  colour: string;
  weight: number;
}

/** How a box looks. The caption says the same in words, so that nothing rests on colour alone. */
export interface Paint {
  fill: string;
  stroke: string;
  /** For what is not a fact, or not there. */
  isDashed?: boolean;
  caption?: string;
  /** A strip along the bottom, for a box that holds a mixture. */
  bands?: Band[];
  /** Gives the box the mark of this soundness. */
  soundness?: number;
}

export interface LegendEntry {
  label: string;
  hint?: string;
  paint: Paint;
}

export interface Legend {
  title: string;
  entries: LegendEntry[];
  /** Both lists are evenly spaced. */
  ramp?: { colours: string[]; ticks: string[] };
  note?: string;
}

export interface Colouring {
  paint(item: Item): Paint;
  legend: Legend;
  /** The edges that one bad value took. */
  path?: { edges: ReadonlySet<number>; colour: string };
  /** Those by which faults spread, on that path or off it. */
  spread?: { takes(edge: number): boolean; colour: string };
}

export function tinted(colour: string, inks: Inks, strength = 0.2): Paint {
  return { fill: mix(inks.surface, colour, strength), stroke: colour };
}

export function blank(inks: Inks): Paint {
  return { fill: inks.surface, stroke: inks.line };
}

/** The inside of an open box, pale enough for what it holds to stand out. */
export function openFill({ stroke }: Paint, inks: Inks): string {
  return mix(inks.surface, stroke, 0.05);
}

/** For a mode that has nothing to show. */
export function uncoloured(title: string, note: string, inks: Inks): Colouring {
  return { paint: () => blank(inks), legend: { title, entries: [], note } };
}
