import { useMemo, useState } from "react";
import { type Attention, MARK_KINDS, type Mark } from "../../api/attention";
import type { Catalog, Run } from "../../api/catalog";
import { toggled } from "../../state/collections";
import { useRuns } from "../../state/runs";
import { useServer } from "../../state/server";
import { displayName } from "../../state/workspace";
import { formatCount, plural } from "../../ui/format";
import { HeldBackNotice } from "../../ui/HeldBackNotice";
import { HelpButton } from "../../ui/HelpButton";
import { Placeholder } from "../../ui/Placeholder";
import { RunDot } from "../../ui/RunDot";
import { RunName } from "../../ui/RunName";
import { type Column, Table } from "../../ui/Table";
import { groupDigits } from "../../ui/wording";
import type { ViewProps } from "../registry";
import { HELP_TOPICS } from "./helpTopics";
import { KIND_LOOKS, KindIcon } from "./KindIcon";
import { openChart } from "./leads";
import { keyOf, MarkDetails } from "./MarkDetails";
import { MarkPreview } from "./MarkPreview";
import { useAttentionSettings } from "./settings";
import { useAttention } from "./useAttention";

const PAGE = 2000;

interface Row {
  rank: number;
  mark: Mark;
}

const COLUMNS: Column<Row>[] = [
  { title: "Rank", width: "64px", isNumeric: true, value: ({ rank }) => rank },
  {
    title: "Kind",
    width: "124px",
    value: ({ mark }) => mark.kind,
    render: ({ mark }) => (
      <>
        <KindIcon kind={mark.kind} /> {KIND_LOOKS[mark.kind].title}
      </>
    ),
  },
  {
    title: "Tag",
    width: "minmax(120px, 1.8fr)",
    value: ({ mark }) => mark.tag,
    render: ({ mark }) => (
      <div className="clip-start">
        <bdi>{mark.tag}</bdi>
      </div>
    ),
  },
  {
    title: "Run",
    width: "minmax(128px, 1.2fr)",
    value: ({ mark }) => displayName(mark.run),
    render: ({ mark }) => (
      <>
        <RunDot run={mark.run} /> <RunName name={mark.run} />
      </>
    ),
  },
  {
    title: "Step",
    width: "minmax(76px, 0.45fr)",
    isNumeric: true,
    value: ({ mark }) => Number(mark.at.step),
    render: ({ mark }) => formatCount(mark.at.step),
  },
  { title: "What happened", width: "minmax(150px, 4fr)", value: ({ mark }) => groupDigits(mark.message) },
];

function progressOf({ seriesDone, series }: Attention): string {
  return `${seriesDone < series ? `${formatCount(seriesDone)} of ` : ""}${formatCount(series)} series examined`;
}

function Filters({ attention }: { attention: Attention | null }) {
  const { kinds, search, run } = useAttentionSettings();
  return (
    <div className="toolbar attention-filters">
      <input
        type="search"
        aria-label="Filter marks by tag"
        placeholder="Filter marks by tag"
        spellCheck={false}
        value={search}
        onChange={(event) => useAttentionSettings.setState({ search: event.target.value })}
      />
      {MARK_KINDS.map((kind) => (
        <button
          key={kind}
          type="button"
          aria-pressed={kinds.includes(kind)}
          onClick={() => useAttentionSettings.setState({ kinds: toggled(kinds, kind) })}
        >
          <KindIcon kind={kind} />
          {KIND_LOOKS[kind].title} {formatCount(attention?.ofKinds[kind] ?? 0)}
        </button>
      ))}
      {run !== null && (
        <button type="button" className="link" onClick={() => useAttentionSettings.setState({ run: null })}>
          Only {displayName(run)}: show the selected runs
        </button>
      )}
      <div className="attention-progress">
        <span role="status">{attention && progressOf(attention)}</span>
        <HelpButton topics={HELP_TOPICS} />
      </div>
    </div>
  );
}

function NoMarks({ attention, runs }: { attention: Attention | null; runs: readonly Run[] }) {
  const isFiltered = useAttentionSettings(({ kinds, search }) => kinds.length > 0 || search !== "");
  const hasScalars = useServer(({ catalog }) => Boolean(catalog?.tags.length));
  if (!hasScalars)
    return <Placeholder title="No scalars yet">They are examined as soon as a job logs some.</Placeholder>;
  if (runs.length === 0)
    return <Placeholder title="No run is selected">Tick some in the run list.</Placeholder>;
  if (!attention || attention.seriesDone < attention.series)
    return <Placeholder title="Examining…" waiting />;
  if (isFiltered)
    return <Placeholder title="No mark matches">Clear the filters above to see all.</Placeholder>;
  return (
    <Placeholder title="Nothing needs attention">
      The scalars of {plural(runs.length, "run")} show no NaN, spike, divergence, stall or overfitting. They
      are examined again as they grow.
    </Placeholder>
  );
}

function Marks({ catalog, marks }: { catalog: Catalog; marks: readonly Mark[] }) {
  const order = useAttentionSettings((settings) => settings.order);
  const pickedKey = useAttentionSettings((settings) => settings.picked);
  const rows = useMemo(() => marks.map((mark, index) => ({ rank: index + 1, mark })), [marks]);
  const picked = useMemo(
    () => marks.find((mark) => keyOf(mark) === pickedKey) ?? marks[0],
    [marks, pickedKey],
  );
  return (
    <>
      <div className="attention-list">
        <Table
          label="Marks"
          rows={rows}
          columns={COLUMNS}
          order={order}
          onOrder={(order) => useAttentionSettings.setState({ order })}
          whenEmpty="No marks."
          picking={{
            isPicked: ({ mark }) => mark === picked,
            pick: ({ mark }) => useAttentionSettings.setState({ picked: keyOf(mark) }),
          }}
        />
      </div>
      <section className="attention-picked" aria-label="Chosen mark">
        <div>
          <MarkDetails mark={picked} />
          <button type="button" className="link" onClick={() => openChart(picked)}>
            Open on the dashboard
          </button>
        </div>
        <MarkPreview catalog={catalog} mark={picked} />
      </section>
    </>
  );
}

/** Every mark of the selected runs, the most urgent first, above the chart of the chosen one. */
export default function AttentionView({ catalog }: ViewProps) {
  const { kinds, search, run } = useAttentionSettings();
  const shown = useRuns((state) => state.shown);
  const runs = useMemo(
    () => (run === null ? shown : catalog.runs.filter(({ name }) => name === run)),
    [run, shown, catalog.runs],
  );
  const [limit, setLimit] = useState(PAGE);
  const { attention, error } = useAttention(runs, { kinds, search, limit });
  return (
    <>
      <Filters attention={attention} />
      {run === null && <HeldBackNotice />}
      {error !== null && (
        <p className="notice" role="alert">
          The marks could not be fetched, and will be asked for again: {error}
        </p>
      )}
      {attention && attention.total > attention.marks.length && (
        <p className="notice">
          Showing the {formatCount(attention.marks.length)} most urgent of {plural(attention.total, "mark")}.
          <button type="button" className="link" onClick={() => setLimit(2 * limit)}>
            Show more
          </button>
        </p>
      )}
      {attention?.marks.length ? (
        <Marks catalog={catalog} marks={attention.marks} />
      ) : (
        error === null && <NoMarks attention={attention} runs={runs} />
      )}
    </>
  );
}
