import type { Run } from "../../api/catalog";
import { highlightRun } from "../../state/runs";
import { formatCount, formatRounded } from "../../ui/format";
import { Swatch } from "../../ui/Swatch";
import { useCursorX } from "./chart/cursor";
import { lineKey, lineName } from "./chart/lineNames";
import { latestReading, readingAt } from "./chart/probe";
import { isInWindow, type PlacedLine, type Scene } from "./chart/scene";

const MOST_ROWS = 3;
const ROW_HEIGHT_PX = 15;
const CHARACTER_PX = 6.5;
/** A swatch, a value and the gaps around them. */
const ENTRY_FIXED_PX = 84;
/** A longer name is clipped, to make room for another column. */
const MOST_NAME_PX = 80;

/** Goes by the runs and not by their lines, so that the chart above keeps its size when its data comes. */
function legendShape(runs: readonly Run[], widthPx: number): { rows: number; columns: number } {
  const longest = runs.reduce((most, run) => Math.max(most, run.name.length), 0);
  const entryPx = ENTRY_FIXED_PX + Math.min(longest * CHARACTER_PX, MOST_NAME_PX);
  const columns = Math.max(Math.floor(widthPx / entryPx), 1);
  return { rows: Math.min(Math.ceil(runs.length / columns), MOST_ROWS) || 1, columns };
}

interface Props {
  tag: string;
  runs: readonly Run[];
  widthPx: number;
  scene: Scene | null;
  onShowAll(): void;
}

/** Names the lines and gives their values: at the cursor if there is one, or else the latest. */
export function Legend({ tag, runs, widthPx, scene, onShowAll }: Props) {
  const cursorX = useCursorX(tag);
  const { rows, columns } = legendShape(runs, widthPx);
  const lines = scene?.lines.filter(({ line }) => !line.superseded) ?? [];
  const listed = lines.slice(0, rows * columns);

  return (
    <div className="legend">
      <ul style={{ gridTemplateRows: `repeat(${rows}, ${ROW_HEIGHT_PX}px)` }}>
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
            <span className="legend-value">{scene && valueText(scene, placed, cursorX)}</span>
          </li>
        ))}
      </ul>
      {listed.length < lines.length && (
        <button type="button" className="link" title="List all lines, in full screen" onClick={onShowAll}>
          +{formatCount(lines.length - listed.length)}
        </button>
      )}
    </div>
  );
}

function valueText(scene: Scene, placed: PlacedLine, cursorX: number | null): string {
  const cursorPx = scene.xScale.pixel(cursorX ?? Number.NaN);
  const reading = isInWindow(scene, cursorPx)
    ? readingAt(scene, placed, cursorPx)
    : latestReading(scene, placed);
  return reading ? formatRounded(placed.line.values[reading.row]) : "–";
}
