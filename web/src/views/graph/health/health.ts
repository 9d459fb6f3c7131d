import type { Subject } from "../../../api/debug";
import { type HealthReply, Soundness, stepParams } from "../../../api/stepGraph";
import { eachNode, type Item } from "../outline/item";

export const isAtFault = (soundness: number) => soundness >= Soundness.inherited;

/** The verdict on a recorded step, by node, by box and by edge. */
export class Health {
  readonly pathEdges: ReadonlySet<number>;
  private readonly counts = new WeakMap<Item, number[]>();

  /** `subject` and `through` are what was asked. */
  constructor(
    readonly reply: HealthReply,
    readonly subject: Subject,
    readonly through: number | null,
  ) {
    this.pathEdges = new Set(reply.path.edges);
  }

  get params(): string[][] {
    return stepParams(this.through, this.subject.allowance);
  }

  soundnessOf(node: number): number {
    return this.reply.nodes.soundness[node];
  }

  /** Null for an input that was not recorded. */
  tensorOf(node: number): number | null {
    const tensor = this.reply.nodes.tensor[node];
    return tensor < 0 ? null : tensor;
  }

  /** How many of its nodes have each soundness. */
  countsOf(item: Item): readonly number[] {
    const known = this.counts.get(item);
    if (known) return known;
    const counts = Object.values(Soundness).map(() => 0);
    eachNode(item, (node) => counts[this.soundnessOf(node)]++);
    this.counts.set(item, counts);
    return counts;
  }

  gravestOf(item: Item): number {
    return Math.max(
      this.countsOf(item).findLastIndex((count) => count > 0),
      Soundness.notMeasured,
    );
  }
}
