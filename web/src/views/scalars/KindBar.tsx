import type { MouseEvent } from "react";
import { toggled } from "../../state/collections";
import { Afterwards } from "../../ui/Afterwards";
import { formatCount } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import type { CardEntry } from "./data/cards";
import { type DashboardKind, KIND_NAMES, KINDS } from "./kinds";
import { useScalarSettings } from "./settings";

const MOST_AT_EASE = 7;

interface Props {
  /** Of all runs, so that the buttons hold still while the selection changes. */
  all: readonly CardEntry[];
  ofSelectedRuns: readonly CardEntry[];
}

function choose(kind: DashboardKind, event: MouseEvent): void {
  const adds = event.shiftKey || event.ctrlKey || event.metaKey;
  useScalarSettings.setState(({ kinds }) => ({
    kinds: adds || kinds.join() === kind ? toggled(kinds, kind) : [kind],
  }));
}

/** Filters the cards by kind. Logs of one kind have no need of it. */
export function KindBar({ all, ofSelectedRuns }: Props) {
  const chosen = useScalarSettings((settings) => settings.kinds);
  const kinds = KIND_NAMES.filter((kind) => chosen.includes(kind) || all.some((card) => card.kind === kind));
  if (kinds.length < 2) return null;
  return (
    <fieldset className="kind-bar" data-crowded={kinds.length > MOST_AT_EASE} aria-label="Kinds of card">
      <Afterwards>
        <button
          type="button"
          aria-pressed={chosen.length === 0}
          onClick={() => useScalarSettings.setState({ kinds: [] })}
        >
          All kinds
        </button>
        {kinds.map((kind) => (
          <button
            key={kind}
            type="button"
            aria-pressed={chosen.includes(kind)}
            title={`${KINDS[kind].title}: show only this kind. With Shift, add or remove it.`}
            onClick={(event) => choose(kind, event)}
          >
            <Icon name={KINDS[kind].icon} />
            <span className="kind-title">{KINDS[kind].title}</span>{" "}
            <span className="kind-count">
              {formatCount(ofSelectedRuns.filter((card) => card.kind === kind).length)}
            </span>
          </button>
        ))}
      </Afterwards>
    </fieldset>
  );
}
