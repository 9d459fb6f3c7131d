import { type ReactNode, useMemo } from "react";
import type { Catalog } from "../../api/catalog";
import { CheckList } from "../../ui/CheckList";
import { formatCount, plural } from "../../ui/format";
import { Icon, type IconName } from "../../ui/Icon";
import { Popover } from "../../ui/Popover";
import type { CardEntry } from "../scalars/data/cards";
import type { SeriesSpec } from "../scalars/data/chartSpec";
import { editCard } from "./ChartButtons";
import { patternAround } from "./patterns";
import {
  deleteChart,
  duplicateChart,
  editChart,
  freshId,
  moveChart,
  putChart,
  useChartWork,
  useUserCharts,
} from "./store";
import { MOST_SERIES, titleOf, type UserChart } from "./userChart";

const close = () => useChartWork.setState({ menu: null });

interface ItemProps {
  icon: IconName;
  disabled?: boolean;
  onChoose(): void;
  children: ReactNode;
}

function Item({ icon, disabled, onChoose, children }: ItemProps) {
  function choose() {
    close();
    onChoose();
  }
  return (
    <button type="button" disabled={disabled} onClick={choose}>
      <Icon name={icon} />
      {children}
    </button>
  );
}

function ChartItems({ chart }: { chart: UserChart }) {
  const charts = useUserCharts((state) => state.charts);
  return (
    <div className="chart-menu">
      <Item icon="copy" onChoose={() => duplicateChart(chart)}>
        Duplicate
      </Item>
      <Item icon="previous" disabled={charts.at(0)?.id === chart.id} onChoose={() => moveChart(chart, -1)}>
        Move earlier
      </Item>
      <Item icon="next" disabled={charts.at(-1)?.id === chart.id} onChoose={() => moveChart(chart, 1)}>
        Move later
      </Item>
      <Item icon="trash" onChoose={() => deleteChart(chart)}>
        Delete
      </Item>
    </div>
  );
}

function TagItems({ catalog, card }: { catalog: Catalog; card: CardEntry }) {
  const { tag } = card;
  const charts = useUserCharts((state) => state.charts).filter((chart) => chart.kind === "lines");
  const family = useMemo(() => patternAround(catalog.tags, tag), [catalog.tags, tag]);
  const isThisTag = ({ kind, text }: SeriesSpec) => kind === "tag" && text === tag;

  function include(ids: string[], isIncluded: boolean) {
    for (const chart of charts) {
      if (!ids.includes(chart.id) || chart.spec.series.some(isThisTag) === isIncluded) continue;
      const series = chart.spec.series.filter((each) => !isThisTag(each));
      if (isIncluded) series.push({ kind: "tag", text: tag, side: "left" });
      if (series.length === 0) deleteChart(chart);
      else putChart({ ...chart, spec: { ...chart.spec, series } });
    }
  }

  const checks = charts.flatMap((chart) => {
    const isChecked = chart.spec.series.some(isThisTag);
    const { length } = chart.spec.series;
    if (length >= MOST_SERIES && !isChecked) return [];
    return { key: chart.id, label: titleOf(chart), note: `${formatCount(length)} series`, isChecked };
  });
  return (
    <>
      <div className="chart-menu">
        <Item icon="chartAdd" onChoose={() => editCard(card)}>
          New chart with this tag
        </Item>
        {family && (
          <Item
            icon="heatMap"
            onChoose={() =>
              editChart({
                id: freshId(),
                kind: "heatMap",
                spec: { title: family.name, pattern: family.pattern },
              })
            }
          >
            Heat map of {plural(family.count, "tag")} like it
          </Item>
        )}
      </div>
      {checks.length > 0 && (
        <>
          <h2>Show it on</h2>
          <CheckList subject="charts" checks={checks} onChange={include} />
        </>
      )}
    </>
  );
}

export default function CardMenu({
  catalog,
  card,
  anchor,
}: {
  catalog: Catalog;
  card: CardEntry;
  anchor: DOMRect;
}) {
  const chart = card.userChart;
  return (
    <Popover
      label={chart ? card.tag : `Add ${card.tag} to a chart`}
      anchor={anchor}
      widthPx={chart ? 150 : 260}
      onClose={close}
    >
      {chart ? <ChartItems chart={chart} /> : <TagItems catalog={catalog} card={card} />}
    </Popover>
  );
}
