import { formatCount, plural } from "../../../ui/format";
import type { Facts } from "../data/facts";
import type { Item } from "../outline/item";
import type { Tallies } from "../outline/tally";
import { hue, type Inks, mix } from "./inks";
import { blank, type Colouring, type LegendEntry, type Paint, tinted, uncoloured } from "./paint";

export function deviceColour({ devicePlaces }: Facts, device: number, inks: Inks): string {
  return devicePlaces[device] < 0 ? inks.neutral : hue(devicePlaces[device], inks);
}

const mostCommon = (counts: ReadonlyMap<number, number>) => [...counts].sort((a, b) => b[1] - a[1])[0][0];
const totalOf = (counts: ReadonlyMap<number, number>) => [...counts.values()].reduce((a, b) => a + b, 0);

/** Only a known placement fills a box. A request gets a dashed outline, and says that it is one. */
export function colourByDevice(tallies: Tallies, root: Item, inks: Inks): Colouring {
  const { facts } = tallies;
  const { deviceNames, devicePlaces, analysis } = facts;
  if (deviceNames.length === 0) return uncoloured("Device", "The logs name no device for this graph.", inks);

  const colourOf = (device: number) => deviceColour(facts, device, inks);
  const inOrder = (devices: Iterable<number>) =>
    [...devices].sort((a, b) => devicePlaces[a] - devicePlaces[b]);
  const placedOn = (device: number) => tinted(colourOf(device), inks, 0.26);
  const askingFor = (device: number) => ({ ...blank(inks), stroke: colourOf(device), isDashed: true });
  const nameAll = (counts: ReadonlyMap<number, number>) =>
    counts.size === 1 ? deviceNames[mostCommon(counts)] : plural(counts.size, "device");

  function paint(item: Item): Paint {
    const { placed, requested, unplaced } = tallies.of(item);
    if (placed.size === 0 && requested.size === 0) return { ...blank(inks), caption: "unknown" };
    if (placed.size === 0)
      return { ...askingFor(mostCommon(requested)), caption: `asks for ${nameAll(requested)}` };

    const bands = inOrder(placed.keys()).map((device) => ({
      colour: colourOf(device),
      weight: placed.get(device) ?? 0,
    }));
    const [known, notKnown] = [Math.round(totalOf(placed)), totalOf(requested) + unplaced];
    if (notKnown > 0) bands.push({ colour: mix(inks.surface, inks.line, 0.35), weight: notKnown });
    // A few known nodes do not speak for the whole box.
    const isMostlyKnown = known >= notKnown;
    return {
      ...(placed.size === 1 && isMostlyKnown
        ? placedOn(mostCommon(placed))
        : tinted(inks.neutral, inks, 0.1)),
      caption: isMostlyKnown ? nameAll(placed) : `${formatCount(known)} on ${nameAll(placed)}`,
      bands: bands.length > 1 ? bands : undefined,
    };
  }

  const whole = tallies.of(root);
  const entries = inOrder(analysis.devices.keys()).flatMap((device): LegendEntry[] => {
    const { name, used } = analysis.devices[device];
    return used ? [{ label: deviceNames[device], hint: name, paint: placedOn(device) }] : [];
  });
  const requests = inOrder(whole.requested.keys());
  const hint = "Only a request. Nothing tells where these were placed.";
  for (const device of requests.filter((device) => devicePlaces[device] >= 0)) {
    entries.push({ label: `Asks for ${deviceNames[device]}`, hint, paint: askingFor(device) });
  }
  const alias = requests.find((device) => devicePlaces[device] < 0);
  if (alias !== undefined) entries.push({ label: "Only requested", hint, paint: askingFor(alias) });
  if (whole.unplaced > 0) entries.push({ label: "Unknown", paint: blank(inks) });
  return { paint, legend: { title: "Device", entries } };
}
