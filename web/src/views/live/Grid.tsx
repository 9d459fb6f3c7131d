import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { groupBy } from "../../state/collections";
import { useSize } from "../../ui/useSize";
import { Card } from "./card/Card";
import type { CardEntry } from "./choice/cards";
import { GAP_PX, shapeGrid } from "./gridShape";
import { useLiveSettings } from "./settings";

/** A row that shows no more than its titles is not worth the trainer's time. */
const LEAST_IN_SIGHT_PX = 30;

interface Props {
  cards: readonly CardEntry[];
  /** Empty if there is only one worker. */
  labels: ReadonlyMap<string, string>;
  isCovered: boolean;
}

/** Only the rows in sight are mounted, and one on either side so that Tab has somewhere to go. */
export function Grid({ cards, labels, isCovered }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const room = useSize(scroller);
  const [scrollTop, setScrollTop] = useState(0);
  const cardSize = useLiveSettings((settings) => settings.cardSize);

  const search = useLiveSettings((settings) => settings.tensorSearch);
  // A new search starts from the top.
  useLayoutEffect(() => void scroller.current?.scrollTo({ top: 0 }), [search]);

  const shape = useMemo(
    () => room && shapeGrid(room, [...groupBy(cards, ({ tensor }) => tensor.name).values()], cardSize),
    [room, cards, cardSize],
  );

  function cells() {
    if (!room || !shape) return null;
    const { seats, columns, columnWidth, rowHeight, scrolls } = shape;
    const height = Math.ceil(seats.length / columns) * rowHeight + GAP_PX;
    // The scroller stays while it is covered, and so keeps its place.
    if (isCovered) return <div style={{ height }} />;
    const top = Math.min(scrollTop, Math.max(height - room.height, 0));
    const firstRow = Math.floor(top / rowHeight);
    const lastRow = Math.floor((top + room.height - GAP_PX - LEAST_IN_SIGHT_PX) / rowHeight);
    const start = Math.max(firstRow - 1, 0) * columns;
    return (
      <div style={{ height }}>
        {seats.slice(start, (lastRow + 2) * columns).map((card, offset) => {
          if (!card) return null;
          const row = Math.floor((start + offset) / columns);
          const place = {
            top: GAP_PX + row * rowHeight,
            left: GAP_PX + (offset % columns) * columnWidth,
            width: columnWidth - GAP_PX,
            height: rowHeight - GAP_PX,
          };
          return (
            <div key={`${card.workerKey}\n${card.tensor.name}`} className="grid-cell" style={place}>
              <Card
                card={card}
                workerLabel={labels.get(card.workerKey)}
                isVisible={row >= firstRow && row <= lastRow}
                ownsWheel={!scrolls}
              />
            </div>
          );
        })}
      </div>
    );
  }

  return (
    <div
      ref={scroller}
      className="card-grid"
      inert={isCovered}
      onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
    >
      {cells()}
    </div>
  );
}
