// The pieces that the panel's pages share.

import { type ReactNode, useState } from "react";
import type { Cost } from "../../../api/graph";
import { formatCount } from "../../../ui/format";
import { reveal } from "../actions";
import type { Subject } from "../outline/subject";
import { formatChange, formatCost, formatShare, MEASURE_NAMES } from "../wording";

const FIRST_SHOWN = 8;
const SHOWN_AT_A_PRESS = 100;

export function Fact({ term, children }: { term: string; children: ReactNode }) {
  return (
    <div>
      <dt>{term}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** `whole` is the cost of the step. Without it, `cost` is. */
export function CostFacts({ cost, baseline, whole }: { cost: Cost; baseline?: Cost; whole?: Cost }) {
  return (["micros", "bytes"] as const).map((measure) => (
    <Fact key={measure} term={MEASURE_NAMES[measure]}>
      {formatCost(measure, cost[measure])}
      {!whole && <span className="muted"> in all ops</span>}
      {whole && cost[measure] > 0 && (
        <span className="muted"> · {formatShare(cost[measure], whole[measure])} of all</span>
      )}
      {baseline && (
        <p>
          {formatChange(measure, cost[measure] - baseline[measure])}
          <span className="muted"> from {formatCost(measure, baseline[measure])}</span>
        </p>
      )}
    </Fact>
  ));
}

/** A name that leads to its box. */
export function Jump({ to, children }: { to: Subject; children: string }) {
  return (
    <button type="button" className="graph-jump" title={children} onClick={() => reveal(to)}>
      <span className="clip-start">
        <bdi>{children}</bdi>
      </span>
    </button>
  );
}

interface ListProps<Entry> {
  title: string;
  entries: readonly Entry[];
  /** Gives a keyed `<li>`. */
  children(entry: Entry): ReactNode;
}

/** Shows the first few, since a node can have thousands of inputs. */
export function List<Entry>({ title, entries, children }: ListProps<Entry>) {
  const [limit, setLimit] = useState(FIRST_SHOWN);
  if (entries.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <ul>{entries.slice(0, limit).map(children)}</ul>
      {entries.length > limit && (
        <button type="button" className="graph-jump" onClick={() => setLimit(limit + SHOWN_AT_A_PRESS)}>
          {formatCount(entries.length - limit)} more…
        </button>
      )}
    </section>
  );
}
