import { highlightRun } from "../../state/runs";
import { formatCount, formatRounded } from "../../ui/format";
import { Swatch } from "../../ui/Swatch";
import { useCursorX } from "./chart/cursor";
import { lineKey, lineName } from "./chart/lineNames";
import { latestReading, readingAt } from "./chart/probe";
import { isInWindow, type PlacedLine, type Scene } from "./chart/scene";

const ROWS = 2;
const LEAST_ENTRY_PX = 150;

interface Props {
  tag: string;
  scene: Scene;
  onShowAll(): void;
}

/** Names the lines and gives their values: at the cursor if there is one, or else the latest. */
export function Legend({ tag, scene, onShowAll }: Props) {
  const cursorPx = scene.xScale.pixel(useCursorX(tag) ?? Number.NaN);
  const lines = scene.lines.filter(({ line }) => !line.superseded);
  const fittingColumns = Math.max(Math.floor(scene.size.width / LEAST_ENTRY_PX), 1);
  const columns = Math.min(fittingColumns, Math.ceil(lines.length / ROWS));
  const listed = lines.slice(0, columns * ROWS);

  function valueText(placed: PlacedLine): string {
    const reading = isInWindow(scene, cursorPx)
      ? readingAt(scene, placed, cursorPx)
      : latestReading(scene, placed);
    return reading ? formatRounded(placed.line.values[reading.row]) : "–";
  }

  return (
    <>
      <ul style={{ gridTemplateColumns: `repeat(${columns}, minmax(0, max-content))` }}>
        {listed.map((placed) => (
          <li
            key={lineKey(placed.line)}
            className="line-name"
            title={lineName(placed.line)}
            onPointerEnter={() => highlightRun(placed.line.runName)}
            onPointerLeave={() => highlightRun(null)}
          >
            <Swatch style={placed.style} />
            <span className="clip-start muted">
              <bdi>{lineName(placed.line)}</bdi>
            </span>{" "}
            <span className="legend-value">{valueText(placed)}</span>
          </li>
        ))}
      </ul>
      {listed.length < lines.length && (
        <button type="button" className="link" title="List all lines, in full screen" onClick={onShowAll}>
          +{formatCount(lines.length - listed.length)}
        </button>
      )}
    </>
  );
}
