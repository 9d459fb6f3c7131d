import { MODEL_ROLE } from "../../../api/graph";
import { formatCount } from "../../../ui/format";
import type { Scene } from "../layout/scene";
import { firstBlockOf, type Item } from "../outline/item";
import { findLayerTypes, findLikeScopes } from "../outline/lookalikes";
import { HUE_COUNT, Hue, hue, type Inks } from "./inks";
import { blank, type Colouring, type LegendEntry, tinted } from "./paint";

/** The colours hold for the whole graph. The legend lists those that are in the picture. */
export function colourByStructure({ outline, boxes }: Scene, inks: Inks): Colouring {
  const weighted = { label: "Has weights", paint: tinted(hue(Hue.blue, inks), inks) };
  const variable = { label: "Variable", paint: tinted(hue(Hue.blue, inks), inks, 0.06) };
  const scope = { label: "Scope", paint: tinted(inks.neutral, inks, 0.16) };
  const plumbing = {
    label: "Set aside",
    hint: "Plumbing, whose edges are left out",
    paint: { ...tinted(inks.line, inks, 0.06), isDashed: true },
  };

  // A Keras model does not tell which layers have weights, which leaves blue free.
  const [lookalikes, firstHue] =
    outline.graph.dialect === "keras"
      ? [findLayerTypes(outline), Hue.blue]
      : [findLikeScopes(outline), Hue.blue + 1];
  const bySignature = new Map<number, LegendEntry>();
  for (const { signature, name, count } of lookalikes.slice(0, HUE_COUNT - firstHue)) {
    bySignature.set(signature, {
      label: `${name} (${formatCount(count)})`,
      hint: "These are built alike",
      paint: tinted(hue(firstHue + bySignature.size, inks), inks),
    });
  }

  function entryOf(item: Item): LegendEntry | undefined {
    if (item.kind === "aside") return plumbing;
    const plain = item.kind === "op" ? undefined : scope;
    if (item.role !== MODEL_ROLE) return plain;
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
