import type { Cost } from "../../../api/graph";
import { groupBy } from "../../../state/collections";
import type { Facts } from "../data/facts";
import { ancestorsOf, eachNode, type Item } from "./item";
import type { Outline } from "./outline";

/** What the nodes of an item add up to. The maps count nodes. */
export interface Tally extends Cost {
  /** By device. A node that ran on several is split among them. */
  placed: Map<number, number>;
  /** By device, for the nodes of which only the request is known. */
  requested: Map<number, number>;
  unplaced: number;
  statuses: Map<number, number>;
  unhonoured: number;
}

function increase(counts: Map<number, number>, key: number, amount: number): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

/** Adds up items as they are asked for. Ops that the runtime added count in their scope. */
export class Tallies {
  private readonly known = new Map<Item, Tally>();
  private readonly addedCosts: Map<Item, Cost[]>;

  constructor(
    outline: Outline,
    readonly facts: Facts,
  ) {
    const holders = facts.analysis.added_ops.flatMap((added) => {
      const item = outline.itemOfScope(added.scope);
      return [item, ...ancestorsOf(item)].map((holder) => ({ holder, added }));
    });
    this.addedCosts = groupBy(
      holders,
      ({ holder }) => holder,
      ({ added }) => added,
    );
  }

  of(item: Item): Tally {
    let tally = this.known.get(item);
    if (!tally) {
      const [placed, requested, statuses] = [new Map(), new Map(), new Map()];
      tally = { micros: 0, bytes: 0, placed, requested, unplaced: 0, statuses, unhonoured: 0 };
      this.addItem(tally, item);
      this.known.set(item, tally);
    }
    return tally;
  }

  private addItem(tally: Tally, item: Item): void {
    eachNode(item, (node) => this.addNode(tally, node));
    for (const { micros, bytes } of this.addedCosts.get(item) ?? []) {
      tally.micros += micros;
      tally.bytes += bytes;
    }
  }

  private addNode(tally: Tally, node: number): void {
    const { facts } = this;
    const { micros, bytes, status } = facts.analysis.nodes;
    tally.micros += micros[node];
    tally.bytes += bytes[node];
    increase(tally.statuses, status[node], 1);
    if (facts.unhonoured.has(node)) tally.unhonoured++;

    const devices = facts.devicesOf(node);
    if (devices.length === 0) tally.unplaced++;
    const counts = facts.isOnlyRequested(node) ? tally.requested : tally.placed;
    for (const device of devices) increase(counts, device, 1 / devices.length);
  }
}
