import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Catalog } from "../../../api/catalog";
import { useSize } from "../../../ui/useSize";
import { useChartWork } from "../../charts/store";
import { Card, isLineChart } from "../Card";
import { type CardSize, useScalarSettings } from "../settings";
import {
  anchoredScroll,
  HEADING_HEIGHT_PX,
  heightOf,
  layOut,
  type Row,
  rowsInSight,
  widthOf,
} from "./layout";
import { SectionHeading } from "./SectionHeading";
import { MATCHES_KEY, PINNED_KEY, type Section } from "./sections";
import { useFirstChartAlone } from "./useFirstChartAlone";

const GAP_PX = 8;
/** Mounted just out of sight, without fetching, so that Tab always has somewhere to go. */
const SPARE_ROWS = 2;

const CARD_PX: Record<CardSize, { minWidth: number; height: number }> = {
  small: { minWidth: 250, height: 206 },
  medium: { minWidth: 308, height: 290 },
  large: { minWidth: 540, height: 420 },
};

interface Props {
  catalog: Catalog;
  sections: readonly Section[];
  /** By a card in full screen. */
  isCovered: boolean;
}

export function CardGrid({ catalog, sections, isCovered }: Props) {
  const cardPx = CARD_PX[useScalarSettings((settings) => settings.cardSize)];
  const collapsed = useScalarSettings((settings) => settings.collapsed);
  const flipped = useScalarSettings((settings) => settings.collapsedFlipped);
  const search = useScalarSettings((settings) => settings.tagSearch);
  const kinds = useScalarSettings((settings) => settings.kinds).join();

  const scroller = useRef<HTMLDivElement>(null);
  const size = useSize(scroller);
  const usableWidth = (size?.width ?? 0) - GAP_PX;
  const fittingColumns = Math.floor(usableWidth / (cardPx.minWidth + GAP_PX));
  // One or two cards take the whole width, rather than huddle in a corner.
  const wantedColumns = sections.reduce((sum, section) => sum + widthOf(section), 0);
  const columns = Math.max(Math.min(fittingColumns, wantedColumns), 1);
  const columnWidth = Math.floor(usableWidth / columns);

  const rows = useMemo(() => {
    if (usableWidth <= 0) return [];
    // "Collapse all" is for the groups: what the user pinned or searched for stays open.
    const isCollapsed = ({ key, startsClosed = false }: Section) =>
      ((collapsed || startsClosed) && key !== PINNED_KEY && key !== MATCHES_KEY) !== flipped.includes(key);
    return layOut(sections, isCollapsed, columns, cardPx.height + GAP_PX);
  }, [usableWidth, sections, collapsed, flipped, columns, cardPx]);

  // Each row's place is known, so a virtualizer would only delay the first chart.
  const [scrollTop, setScrollTop] = useState(0);
  const previous = useRef({ rows, search, kinds });
  useLayoutEffect(() => {
    const before = previous.current;
    previous.current = { rows, search, kinds };
    const isSameList = search === before.search && kinds === before.kinds;
    if (isSameList && rows === before.rows) return;
    const wanted = isSameList ? anchoredScroll(before.rows, rows, scrollTop) : 0;
    if (wanted !== scrollTop) scroller.current?.scrollTo({ top: wanted });
  }, [rows, search, kinds, scrollTop]);

  const revealed = useChartWork((work) => work.revealed);
  useLayoutEffect(() => {
    if (revealed === null || !scroller.current || rows.length === 0) return;
    const row = rows.find(({ cards }) => cards.some(({ card }) => card.id === revealed));
    const { scrollTop: top, clientHeight } = scroller.current;
    if (row && (row.top < top || row.top + row.height > top + clientHeight))
      scroller.current.scrollTo({ top: row.top - HEADING_HEIGHT_PX });
    useChartWork.setState({ revealed: null });
  }, [revealed, rows]);

  const { start, end } = rowsInSight(rows, scrollTop, size?.height ?? 0);
  const firstMounted = Math.max(start - SPARE_ROWS, 0);
  const firstChart = rows
    .slice(start, isCovered ? 0 : end)
    .flatMap((row) => row.cards)
    .find(({ card }) => isLineChart(card));
  const isAlone = useFirstChartAlone(rows.length > 0 ? firstChart !== undefined : null);

  // Cells are siblings with keys of their own, so a card keeps its chart when it moves to another row.
  function cellsOf(row: Row, isVisible: boolean) {
    const place = (column: number, span: number) => ({
      top: row.top,
      left: GAP_PX + column * columnWidth,
      width: span * columnWidth - GAP_PX,
    });
    return [
      ...row.headings.map((cell) => (
        <div key={cell.section.key} className="grid-cell" style={place(cell.column, cell.span)}>
          <SectionHeading section={cell.section} collapsed={cell.collapsed} />
        </div>
      )),
      ...row.cards.map(({ sectionKey, card, column, span }, index) => (
        <div
          key={`${sectionKey}\n${card.id}`}
          className="grid-cell"
          style={{ ...place(column, span), height: cardPx.height }}
        >
          {isAlone && row.cards[index] !== firstChart ? (
            <div className="card" />
          ) : (
            <Card catalog={catalog} card={card} isVisible={isVisible} />
          )}
        </div>
      )),
    ];
  }

  return (
    <div
      ref={scroller}
      className="card-grid"
      // Before the frame is painted, or a quick scroll would show bare ground.
      onScroll={({ currentTarget }) => flushSync(() => setScrollTop(currentTarget.scrollTop))}
    >
      <div style={{ height: heightOf(rows) }}>
        {rows.slice(firstMounted, end + SPARE_ROWS).flatMap((row, offset) => {
          const index = firstMounted + offset;
          return cellsOf(row, !isCovered && index >= start && index < end);
        })}
      </div>
    </div>
  );
}
