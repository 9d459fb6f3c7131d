import { groupBy } from "../../../state/collections";
import { formatCount } from "../../../ui/format";
import { opOf } from "../data/graph";
import type { Scene } from "../layout/scene";
import { firstBlockOf, type Item, isAside } from "../outline/item";
import type { Outline } from "../outline/outline";
import { HUE_COUNT, Hue, hue, type Inks } from "./inks";
import { blank, type Colouring, type LegendEntry, tinted } from "./paint";

/** In Keras the layers of each type. Otherwise the scopes that are built alike, the largest first. */
function findLookalikes(outline: Outline): Item[][] {
  const { graph, root } = outline;
  const setsOf = (items: Item[]) => [...groupBy(items, ({ signature }) => signature).values()];
  if (graph.dialect === "keras") {
    const layers = graph.nodes.name.map((_, node) => outline.itemOfNode(node));
    return setsOf(layers).sort((a, b) => b.length - a.length);
  }
  const isBlock = (item: Item) =>
    item.kind === "scope" && !item.isVariable && item !== root && !isAside(item);
  return setsOf(outline.allGroups().filter(isBlock))
    .filter((alike) => alike.length > 1)
    .sort((a, b) => b[0].size - a[0].size || b.length - a.length);
}

/** The colours hold for the whole graph. The legend lists those that are in the picture. */
export function colourByStructure({ outline, boxes }: Scene, inks: Inks): Colouring {
  const { graph } = outline;
  const weighted = { label: "Has weights", paint: tinted(hue(Hue.blue, inks), inks) };
  const variable = { label: "Variable", paint: tinted(hue(Hue.blue, inks), inks, 0.06) };
  const scope = { label: "Scope", paint: tinted(inks.neutral, inks, 0.16) };
  const plumbing = {
    label: "Set aside",
    hint: "Plumbing, whose edges are left out",
    paint: { ...tinted(inks.line, inks, 0.06), isDashed: true },
  };

  // A Keras model does not tell which layers have weights, which leaves blue free.
  const firstHue = graph.dialect === "keras" ? Hue.blue : Hue.blue + 1;
  const bySignature = new Map<number, LegendEntry>();
  for (const alike of findLookalikes(outline).slice(0, HUE_COUNT - firstHue)) {
    const [first] = alike;
    const name = first.kind === "op" ? opOf(graph, first.node) : `Like ${first.label}`;
    bySignature.set(first.signature, {
      label: `${name} (${formatCount(alike.length)})`,
      hint: "These are built alike",
      paint: tinted(hue(firstHue + bySignature.size, inks), inks),
    });
  }

  function entryOf(item: Item): LegendEntry | undefined {
    if (item.kind === "aside") return plumbing;
    const plain = item.kind === "op" ? undefined : scope;
    if (isAside(item)) return plain;
    const block = firstBlockOf(item);
    if (block.isVariable) return variable;
    return bySignature.get(block.signature) ?? (item.hasWeights ? weighted : plain);
  }
  const shown = new Set(boxes.map(({ item }) => entryOf(item)));
  const entries = [weighted, variable, ...bySignature.values(), scope, plumbing].filter((entry) =>
    shown.has(entry),
  );
  return { paint: (item) => entryOf(item)?.paint ?? blank(inks), legend: { title: "Structure", entries } };
}
