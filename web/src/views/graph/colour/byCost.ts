import type { Item } from "../outline/item";
import type { Tallies } from "../outline/tally";
import { formatChange, formatCost, MEASURE_NAMES, type Measure } from "../wording";
import { Hue, hue, type Inks, mix } from "./inks";
import { blank, type Colouring, type Paint } from "./paint";

/** Any stronger, and the text on the box would be hard to read. */
const STRONGEST = { light: 0.72, dark: 0.6 };

/** Colour grows with the square root, so that one costly box does not bleach the rest. */
function shade(colour: string, share: number, inks: Inks): Paint {
  const strength = Math.sqrt(Math.min(share, 1));
  return {
    fill: mix(inks.surface, colour, STRONGEST[inks.theme] * strength),
    stroke: mix(inks.line, colour, strength),
  };
}

function largestSize(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((largest, item) => Math.max(largest, Math.abs(amountOf(item))), 0);
}

/** The scale runs up to the costliest of `peers`: the closed boxes of the picture. */
export function colourByCost(
  measure: Measure,
  tallies: Tallies,
  peers: readonly Item[],
  inks: Inks,
): Colouring {
  const colour = hue(measure === "micros" ? Hue.vermilion : Hue.blue, inks);
  const costOf = (item: Item) => tallies.of(item)[measure];
  const most = largestSize(peers, costOf);

  function paint(item: Item): Paint {
    const cost = costOf(item);
    // A fused op is not free: its cost is in the op that did its work.
    if (cost === 0) return { ...blank(inks), caption: tallies.facts.notes.get(item.node)?.rewrite };
    return { ...shade(colour, cost / most, inks), caption: formatCost(measure, cost) };
  }
  const title = MEASURE_NAMES[measure];
  if (most === 0) return { paint, legend: { title, entries: [], note: "The trace records none." } };
  const ramp = {
    colours: [0, 1].map((share) => shade(colour, share, inks).fill),
    ticks: [0, most / 4, most].map((cost) => formatCost(measure, cost)),
  };
  return { paint, legend: { title, entries: [], ramp } };
}

export function colourByChange(
  measure: Measure,
  tallies: Tallies,
  baseline: Tallies,
  peers: readonly Item[],
  inks: Inks,
): Colouring {
  const changeOf = (item: Item) => tallies.of(item)[measure] - baseline.of(item)[measure];
  const most = largestSize(peers, changeOf);
  const shadeOf = (change: number) =>
    change === 0
      ? blank(inks)
      : shade(hue(change > 0 ? Hue.vermilion : Hue.blue, inks), Math.abs(change) / most, inks);

  function paint(item: Item): Paint {
    const change = changeOf(item);
    return { ...shadeOf(change), caption: change === 0 ? undefined : formatChange(measure, change) };
  }
  const title = `Change in ${MEASURE_NAMES[measure].toLowerCase()}`;
  if (most === 0) return { paint, legend: { title, entries: [], note: "The two steps do not differ." } };
  const stops = [-most, 0, most];
  const ramp = {
    colours: stops.map((change) => shadeOf(change).fill),
    ticks: stops.map((change) => formatChange(measure, change)),
  };
  return { paint, legend: { title, entries: [], ramp } };
}
