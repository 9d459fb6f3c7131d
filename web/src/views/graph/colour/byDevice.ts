import { plural } from "../../../ui/format";
import type { Item } from "../outline/item";
import type { Tallies } from "../outline/tally";
import { hue, type Inks, mix } from "./inks";
import { blank, type Colouring, type LegendEntry, type Paint, tinted, uncoloured } from "./paint";

export const deviceColour = hue;

const mostCommon = (counts: ReadonlyMap<number, number>) => [...counts].sort((a, b) => b[1] - a[1])[0][0];

/** Only a known placement fills a box. A request gets a dashed outline, and says that it is one. */
export function colourByDevice(tallies: Tallies, root: Item, inks: Inks): Colouring {
  const { deviceNames, analysis } = tallies.facts;
  if (deviceNames.length === 0) return uncoloured("Device", "The logs name no device for this graph.", inks);

  const placedOn = (device: number) => tinted(deviceColour(device, inks), inks, 0.26);
  const askingFor = (device: number) => ({
    ...blank(inks),
    stroke: deviceColour(device, inks),
    isDashed: true,
  });
  const nameAll = (counts: ReadonlyMap<number, number>) =>
    counts.size === 1 ? deviceNames[mostCommon(counts)] : plural(counts.size, "device");

  function paint(item: Item): Paint {
    const { placed, requested, unplaced } = tallies.of(item);
    if (placed.size === 0 && requested.size === 0) return { ...blank(inks), caption: "unknown" };
    if (placed.size === 0)
      return { ...askingFor(mostCommon(requested)), caption: `asks for ${nameAll(requested)}` };

    const bands = [...placed]
      .sort(([a], [b]) => a - b)
      .map(([device, weight]) => ({ colour: deviceColour(device, inks), weight }));
    const notKnown = [...requested.values()].reduce((sum, count) => sum + count, unplaced);
    if (notKnown > 0) bands.push({ colour: mix(inks.surface, inks.line, 0.35), weight: notKnown });
    const base = placed.size === 1 ? placedOn(mostCommon(placed)) : tinted(inks.neutral, inks, 0.1);
    return { ...base, caption: nameAll(placed), bands: bands.length > 1 ? bands : undefined };
  }

  const whole = tallies.of(root);
  const entries = analysis.devices.flatMap(({ name, used }, device) => {
    const own: LegendEntry[] = used
      ? [{ label: deviceNames[device], hint: name, paint: placedOn(device) }]
      : [];
    if (whole.requested.has(device)) {
      const hint = `Only a request for ${name}. Nothing tells where these were placed.`;
      own.push({ label: `Asks for ${deviceNames[device]}`, hint, paint: askingFor(device) });
    }
    return own;
  });
  if (whole.unplaced > 0) entries.push({ label: "Unknown", paint: blank(inks) });
  return { paint, legend: { title: "Device", entries } };
}
