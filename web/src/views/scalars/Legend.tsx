import { useMemo } from "react";
import type { Run } from "../../api/catalog";
import { highlightRun } from "../../state/runs";
import { formatCount, formatRounded } from "../../ui/format";
import { textWidth } from "../../ui/ShortName";
import { NameShortener } from "../../ui/shortNames";
import { useCursorX } from "./chart/cursor";
import { type CrossSection, latestReading, readingAt } from "./chart/probe";
import { isInWindow, type PlacedLine, type Scene } from "./chart/scene";
import { describeLine, LineName, SIDE_PX, SWATCH_PX } from "./LineName";
import { layOutLegend } from "./legendLayout";

/** As in scalars.css. */
const ROW_HEIGHT_PX = 15;
const FONT_PX = 11;
const PADDING_PX = 16;
const GAP_PX = 5;

interface Spacing {
  className: string;
  /** With the gap after it. */
  swatchPx: number;
  /** A longer name gives up the words that it shares, if that makes room for another column. */
  wholeNamePx: number;
  digits: number;
  /** A value such as 0.001234, and the gap before it. */
  valuePx: number;
}

const AIRY: Spacing = { className: "legend", swatchPx: SWATCH_PX, wholeNamePx: 90, digits: 4, valuePx: 58 };
/** For a narrow card, where it lists more lines. */
const TIGHT: Spacing = { className: "legend tight", swatchPx: 19, wholeNamePx: 0, digits: 3, valuePx: 51 };

/** What follows the name of a group: how many runs it has. */
function sizeText(placed: PlacedLine): string {
  return placed.line.group ? `×${formatCount(placed.line.group.members.length)}` : "";
}

function sizePx(placed: PlacedLine): number {
  return placed.line.group ? Math.ceil(textWidth(sizeText(placed), FONT_PX)) + GAP_PX : 0;
}

function arrange(entries: readonly (Run | PlacedLine)[], widthPx: number) {
  const names = entries.map(({ name }) => name);
  const shortener = new NameShortener(names);
  function layOut(spacing: Spacing) {
    function needPx(entry: number): number {
      const text = shortener.shorten(names[entry], (each) => textWidth(each, FONT_PX) <= spacing.wholeNamePx);
      const placed = entries[entry];
      const notesPx = "line" in placed ? sizePx(placed) + (placed.side === "right" ? SIDE_PX : 0) : 0;
      return spacing.swatchPx + Math.ceil(textWidth(text, FONT_PX)) + notesPx + spacing.valuePx;
    }
    return { shortener, spacing, ...layOutLegend(names.length, needPx, widthPx - PADDING_PX) };
  }
  const airy = layOut(AIRY);
  if (airy.listed === names.length || airy.columnsPx.length > 1) return airy;
  const tight = layOut(TIGHT);
  return tight.listed > airy.listed ? tight : airy;
}

interface Props {
  id: string;
  runs: readonly Run[];
  widthPx: number;
  scene: Scene | null;
  section: CrossSection | null;
  /** Absent where there is no full screen to go to. */
  onShowAll?(): void;
}

/** Names the lines and gives their values: at the cursor if there is one, or else the latest. */
export function Legend({ id, runs, widthPx, scene, section, onShowAll }: Props) {
  const cursorX = useCursorX(id, scene?.axis ?? "step");
  const lines = useMemo(() => scene?.lines.filter(({ line }) => !line.superseded) ?? [], [scene]);
  const { shortener, spacing, rows, listed, columnsPx } = useMemo(() => {
    // The runs stand in for lines that are on their way, so that the chart keeps its size when they come.
    return arrange(lines.length < runs.length ? runs : lines, widthPx);
  }, [lines, runs, widthPx]);

  const more = `+${formatCount(lines.length - listed)} more`;
  return (
    <ul className={spacing.className} style={{ gridTemplateRows: `repeat(${rows}, ${ROW_HEIGHT_PX}px)` }}>
      {lines.slice(0, listed).map((placed, index) => (
        <li
          key={placed.line.key}
          className="line-name"
          title={describeLine(placed)}
          onPointerEnter={() => highlightRun(placed.line.runName)}
          onPointerLeave={() => highlightRun(null)}
        >
          <LineName
            placed={placed}
            shortener={shortener}
            roomPx={columnsPx[Math.floor(index / rows)] - spacing.valuePx - sizePx(placed)}
            swatchPx={spacing.swatchPx}
            fontPx={FONT_PX}
          />{" "}
          {placed.line.group && <span className="muted">{sizeText(placed)} </span>}
          <span className="legend-value">
            {scene && valueText(scene, placed, cursorX, section, spacing.digits)}
          </span>
        </li>
      ))}
      {listed < lines.length && (
        <li>
          {onShowAll ? (
            <button type="button" className="link" title="List all lines, in full screen" onClick={onShowAll}>
              {more}
            </button>
          ) : (
            <span className="muted">{more}</span>
          )}
        </li>
      )}
    </ul>
  );
}

function valueText(
  scene: Scene,
  placed: PlacedLine,
  cursorX: number | null,
  section: CrossSection | null,
  digits: number,
): string {
  const reading =
    cursorX !== null && isInWindow(scene, scene.xScale.pixel(cursorX))
      ? readingAt(scene, placed, cursorX, section)
      : latestReading(scene, placed);
  return reading ? formatRounded(reading.placed.line.values[reading.row], digits) : "–";
}
