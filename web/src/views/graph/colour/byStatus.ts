import { Status } from "../../../api/graph";
import { formatCount } from "../../../ui/format";
import type { Item } from "../outline/item";
import type { Tallies } from "../outline/tally";
import { STATUSES } from "../wording";
import { Hue, hue, type Inks, mix } from "./inks";
import { blank, type Colouring, type Paint, tinted } from "./paint";

const STATUS_HUES = [Hue.blue, Hue.orange, Hue.pink];

export function statusColour(status: number, inks: Inks): string {
  return status === Status.notRun ? mix(inks.surface, inks.line, 0.35) : hue(STATUS_HUES[status], inks);
}

export function colourByStatus(tallies: Tallies, root: Item, inks: Inks): Colouring {
  const paintOf = (status: number): Paint =>
    status === Status.notRun ? { ...blank(inks), isDashed: true } : tinted(statusColour(status, inks), inks);

  function paint(item: Item): Paint {
    const counts = [...tallies.of(item).statuses].sort(([a], [b]) => a - b);
    // Statuses are numbered from the most active, so a scope in which anything ran does not look unused.
    const [status, count] = counts[0];
    if (counts.length === 1) {
      const rewrite = tallies.facts.notes.get(item.node)?.rewrite;
      return {
        ...paintOf(status),
        caption: (status === Status.optimised && rewrite) || STATUSES[status].name,
      };
    }
    return {
      ...paintOf(status),
      caption: `${formatCount(count)} ${STATUSES[status].name}`,
      bands: counts.map(([status, weight]) => ({ colour: statusColour(status, inks), weight })),
    };
  }

  const { statuses } = tallies.of(root);
  const entries = STATUSES.map(({ name, meaning }, status) => ({
    label: `${name} (${formatCount(statuses.get(status) ?? 0)})`,
    hint: meaning,
    paint: paintOf(status),
  }));
  return { paint, legend: { title: "Status", entries } };
}
