import { groupBy } from "../../../state/collections";
import { formatCount } from "../../../ui/format";
import { opOf } from "../data/graph";
import { firstBlockOf, type Item, isAside } from "../outline/item";
import type { Outline } from "../outline/outline";
import { HUE_COUNT, hue, type Inks } from "./inks";
import { blank, type Colouring, type LegendEntry, type Paint, tinted } from "./paint";

/** The sets of blocks that are built alike, the largest blocks first. In Keras a layer is a block. */
function findLookalikes(outline: Outline): Item[][] {
  const { graph, root } = outline;
  const blocks =
    graph.dialect === "keras"
      ? graph.nodes.name.map((_, node) => outline.itemOfNode(node))
      : [...outline.allGroups()].filter((item) => item.kind === "scope" && item !== root && !isAside(item));
  return [...groupBy(blocks, ({ signature }) => signature).values()]
    .filter((alike) => alike.length > 1)
    .sort((a, b) => b[0].size - a[0].size || b.length - a.length)
    .slice(0, HUE_COUNT);
}

export function colourByStructure(outline: Outline, inks: Inks): Colouring {
  const scope = tinted(inks.neutral, inks, 0.16);
  const plumbing = { ...tinted(inks.line, inks, 0.06), isDashed: true };
  const paints = new Map<number, Paint>();
  const entries = findLookalikes(outline).map((alike, index): LegendEntry => {
    const [first] = alike;
    const paint = tinted(hue(index, inks), inks);
    paints.set(first.signature, paint);
    const name = first.kind === "op" ? opOf(outline.graph, first.node) : `Like ${first.label}`;
    return { label: `${name} (${formatCount(alike.length)})`, hint: "These are built alike", paint };
  });
  const groups = [...outline.allGroups()];
  if (groups.length > 1) entries.push({ label: entries.length > 0 ? "Other scope" : "Scope", paint: scope });
  if (groups.some(({ kind }) => kind === "aside")) {
    entries.push({ label: "Plumbing", hint: "Set aside, with its edges left out", paint: plumbing });
  }

  function paint(item: Item): Paint {
    if (item.kind === "aside") return plumbing;
    const own = isAside(item) ? undefined : paints.get(firstBlockOf(item).signature);
    return own ?? (item.kind === "op" ? blank(inks) : scope);
  }
  return { paint, legend: { title: "Structure", entries } };
}
