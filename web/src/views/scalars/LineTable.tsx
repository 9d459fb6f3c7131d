import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useMemo, useRef, useState } from "react";
import { highlightRun } from "../../state/runs";
import { formatCount, formatRounded } from "../../ui/format";
import { Swatch } from "../../ui/Swatch";
import { lineKey, lineName } from "./chart/lineNames";
import type { Scene } from "./chart/scene";
import { type Figure, type LineSummary, sortedBy, summarise } from "./chart/summary";

const ROW_HEIGHT_PX = 22;

const TITLES: Record<Figure, string> = {
  smoothed: "Smoothed",
  value: "Latest",
  min: "Min",
  max: "Max",
  step: "Step",
  points: "Points",
};

function formatFigure(summary: LineSummary, figure: Figure): string {
  const value = summary[figure];
  if (value === undefined) return "–";
  return typeof value === "bigint" || figure === "points" ? formatCount(value) : formatRounded(value, 6);
}

/** Every line of a full-screen card, with its figures. */
export function LineTable({ scene }: { scene: Scene }) {
  const [order, setOrder] = useState<{ figure: Figure; descending: boolean } | null>(null);
  const figures = (Object.keys(TITLES) as Figure[]).filter(
    (figure) => scene.isSmoothed || figure !== "smoothed",
  );
  const summaries = useMemo(() => {
    const all = scene.lines.map((placed) => summarise(scene, placed));
    return order ? sortedBy(all, order.figure, order.descending) : all;
  }, [scene, order]);

  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: summaries.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT_PX,
    overscan: 4,
  });
  const items = virtualizer.getVirtualItems();

  // Closing with Escape sends no pointer event.
  useEffect(() => () => highlightRun(null), []);

  function sortStateOf(figure: Figure) {
    if (order?.figure !== figure) return undefined;
    return order.descending ? "descending" : "ascending";
  }

  return (
    <div ref={scroller} className="line-table">
      <div style={{ height: virtualizer.getTotalSize() + ROW_HEIGHT_PX, paddingTop: items.at(0)?.start }}>
        <table>
          <thead>
            <tr>
              <th>Run</th>
              {figures.map((figure) => (
                <th key={figure} aria-sort={sortStateOf(figure)}>
                  <button
                    type="button"
                    onClick={() => setOrder({ figure, descending: sortStateOf(figure) === "ascending" })}
                  >
                    {TITLES[figure]}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {items.map(({ index }) => {
              const summary = summaries[index];
              const { line, style } = summary.placed;
              return (
                <tr
                  key={lineKey(line)}
                  onPointerEnter={() => highlightRun(line.runName)}
                  onPointerLeave={() => highlightRun(null)}
                >
                  <td>
                    <span className="line-name" title={lineName(line)}>
                      <Swatch style={style} />
                      <span className="clip-start">
                        <bdi>{lineName(line)}</bdi>
                      </span>
                    </span>
                  </td>
                  {figures.map((figure) => (
                    <td key={figure}>{formatFigure(summary, figure)}</td>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </div>
  );
}
