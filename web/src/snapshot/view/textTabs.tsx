// The tabs that are lists to read.

import { useMemo, useState } from "react";
import { displayName } from "../../state/workspace";
import { formatCount, plural } from "../../ui/format";
import { type Column, Table } from "../../ui/Table";
import { groupDigits } from "../../ui/wording";
import { KindIcon } from "../../views/attention/KindIcon";
import { cardId } from "../../views/scalars/kinds";
import { useScalarSettings } from "../../views/scalars/settings";
import type { KeptMark } from "../manifest";
import { RunTitle } from "./RunTitle";
import { timeMade, useReader, useSnapshot } from "./state";

export function NotesTab() {
  const { runs, shown } = useSnapshot();
  const noted = runs.filter(({ name, note }) => note && shown.has(name));
  return (
    <div className="snapshot-scroller snapshot-prose">
      {noted.length === 0 && <p className="muted">None of the chosen runs has a note.</p>}
      {noted.map(({ name, labels, note }) => (
        <section key={name} aria-label={displayName(name)}>
          <h2>
            <RunTitle name={name} />
            {labels.map((label) => (
              <span key={label} className="state">
                {label}
              </span>
            ))}
          </h2>
          <p className="snapshot-note">{note}</p>
        </section>
      ))}
    </div>
  );
}

export function AttentionTab() {
  const { marks, charts, runsById, shown } = useSnapshot();
  const [order, setOrder] = useState("");
  const rows = useMemo(
    () => marks.filter(({ run }) => shown.has(runsById.get(run)?.name ?? "")),
    [marks, runsById, shown],
  );
  const columns = useMemo((): Column<KeptMark>[] => {
    const charted = new Set(charts.flatMap(({ title, view }) => (view ? [] : title)));
    const nameOf = ({ run }: KeptMark) => runsById.get(run)?.name ?? "";
    function open(tag: string) {
      useScalarSettings.setState({ fullScreenId: cardId("scalars", tag), zoom: null });
      useReader.setState({ tab: "charts" });
    }
    const link = ({ tag }: KeptMark) => (
      <button type="button" className="link" title="Open its chart" onClick={() => open(tag)}>
        {tag}
      </button>
    );
    return [
      {
        title: "Run",
        width: "minmax(120px, 1fr)",
        value: nameOf,
        render: (mark) => <RunTitle name={nameOf(mark)} />,
      },
      {
        title: "Tag",
        width: "minmax(120px, 1fr)",
        value: ({ tag }) => tag,
        render: (mark) => (charted.has(mark.tag) ? link(mark) : mark.tag),
      },
      {
        title: "Step",
        width: "90px",
        isNumeric: true,
        value: ({ at }) => Number(at.step),
        render: ({ at }) => formatCount(at.step),
      },
      {
        title: "Finding",
        width: "minmax(200px, 3fr)",
        value: ({ kind }) => kind,
        render: ({ kind, message, fix }) => (
          <span className="snapshot-run" title={`${groupDigits(message)}\n${fix}`}>
            <KindIcon kind={kind} />
            {groupDigits(message)}
          </span>
        ),
      },
    ];
  }, [charts, runsById]);
  return (
    <Table
      label="Attention"
      rows={rows}
      columns={columns}
      order={order}
      onOrder={setOrder}
      whenEmpty="Nothing in the chosen runs needs attention."
    />
  );
}

export function AboutTab() {
  const { made, runs, charts, remarks } = useSnapshot();
  return (
    <div className="snapshot-scroller snapshot-prose">
      <section>
        <h2>This file</h2>
        <p>
          A tensorglass snapshot of {plural(runs.length, "run")} and {plural(charts.length, "chart")}, as they
          were at {timeMade({ made })}. It needs no server, and makes no request.
        </p>
      </section>
      <section aria-label="What was reduced">
        <h2>What was reduced</h2>
        <ul>
          {remarks.map((remark) => (
            <li key={remark}>{remark}</li>
          ))}
          <li>The run table, groups and smoothing were computed from the logs, before any reduction.</li>
          <li>Graphs, profiles, embeddings and debug captures are never part of a snapshot.</li>
        </ul>
      </section>
    </div>
  );
}
