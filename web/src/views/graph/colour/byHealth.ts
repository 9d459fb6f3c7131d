import { Soundness } from "../../../api/stepGraph";
import { formatCount } from "../../../ui/format";
import { type Health, isAtFault } from "../health/health";
import { describeSoundness, SOUNDNESSES } from "../health/wording";
import type { Item } from "../outline/item";
import type { Outline } from "../outline/outline";
import { Hue, hue, type Inks } from "./inks";
import { blank, type Colouring, type Paint, tinted } from "./paint";

/** What is well stays grey, so that the eye goes to the rest. */
export function soundnessPaint(soundness: number, inks: Inks): Paint {
  switch (soundness) {
    case Soundness.origin:
      return { ...tinted(hue(Hue.vermilion, inks), inks, 0.4), soundness };
    case Soundness.inherited:
      return { ...tinted(hue(Hue.orange, inks), inks, 0.16), soundness };
    case Soundness.allowed:
      return { ...tinted(hue(Hue.blue, inks), inks, 0.14), soundness };
    case Soundness.finite:
      return tinted(inks.neutral, inks, 0.12);
    default:
      return { ...blank(inks), isDashed: true };
  }
}

/** A group takes the gravest of its nodes, so that no closed box hides a fault. */
export function colourByHealth(health: Health, { graph, root }: Outline, inks: Inks): Colouring {
  function paint(item: Item): Paint {
    const gravest = health.gravestOf(item);
    const plain = soundnessPaint(gravest, inks);
    if (item.kind === "op")
      return { ...plain, caption: describeSoundness(gravest, graph.nodes.flaws?.[item.node] ?? 0) };

    const counts = health.countsOf(item);
    const { name } = SOUNDNESSES[gravest];
    if (counts[gravest] === item.size && gravest <= Soundness.finite) return { ...plain, caption: name };
    const bands = counts.map((weight, soundness) => ({
      colour: soundnessPaint(soundness, inks).stroke,
      weight,
    }));
    return {
      ...plain,
      caption: `${formatCount(counts[gravest])} ${name}${gravest === Soundness.origin && counts[gravest] > 1 ? "s" : ""}`,
      // What was not measured leaves its part of the strip empty.
      bands: bands
        .map((band, soundness) =>
          soundness === Soundness.notMeasured ? { ...band, colour: inks.surface } : band,
        )
        .filter(({ weight }) => weight > 0)
        .reverse(),
    };
  }

  const counts = health.countsOf(root);
  const entries = SOUNDNESSES.map(({ name, meaning }, soundness) => ({
    label: `${name} (${formatCount(counts[soundness])})`,
    hint: meaning,
    paint: soundnessPaint(soundness, inks),
  })).reverse();
  const path = { edges: health.pathEdges, colour: hue(Hue.vermilion, inks) };
  const { from, to } = graph.edges;
  const takes = (edge: number) =>
    isAtFault(health.soundnessOf(from[edge])) && health.soundnessOf(to[edge]) === Soundness.inherited;
  const spread = { takes, colour: hue(Hue.orange, inks) };
  return { paint, legend: { title: "Health", entries }, path, spread };
}
