import { memo, useMemo, useState } from "react";
import type { Mark } from "../../api/attention";
import { groupBy } from "../../state/collections";
import { displayName } from "../../state/workspace";
import { plural } from "../../ui/format";
import { groupDigits } from "../../ui/wording";
import { xPixelAt } from "../scalars/chart/locate";
import { isInWindow, type PlacedLine, type Scene } from "../scalars/chart/scene";
import { KindIcon } from "./KindIcon";
import { keyOf, MarksPopover, type Opened } from "./MarkDetails";
import { useMarksOf } from "./useAttention";

const MARK_SPACING_PX = 18;
/** Below the marks of traces and captures. */
const FROM_TOP_PX = 18;

interface Cluster {
  /** The most urgent first. */
  marks: Mark[];
  x: number;
  /** Where the first mark's stretch ends. */
  endX: number;
  colour: string;
}

function tagOf({ line }: PlacedLine, cardTag: string | null): string | null {
  return line.series?.isExpression ? null : (line.series?.tag ?? cardTag);
}

/** A mark that has no room joins a more urgent one. */
function clusterMarks(scene: Scene, cardTag: string | null, marks: readonly Mark[]): Cluster[] {
  const linesOf = groupBy(
    scene.lines.flatMap((placed) =>
      placed.line.superseded
        ? []
        : (placed.line.group?.members ?? [placed.line.runName]).map((run) => ({ run, placed })),
    ),
    ({ run }) => run,
  );
  const clusters: Cluster[] = [];
  for (const mark of marks) {
    const placed = linesOf
      .get(mark.run)
      ?.find(
        ({ placed }) =>
          tagOf(placed, cardTag) === mark.tag && (placed.line.group || placed.line.writer === mark.writer),
      )?.placed;
    if (!placed) continue;
    const x = xPixelAt(scene, placed, mark.at.step, mark.at.wallTime);
    if (!isInWindow(scene, x)) continue;
    const near = clusters.find((cluster) => Math.abs(cluster.x - x) < MARK_SPACING_PX);
    const untilX = xPixelAt(scene, placed, mark.until.step, mark.until.wallTime);
    const endX = untilX >= x ? Math.min(untilX, scene.plot.right) : mark.lasts ? scene.plot.right : x;
    if (near) near.marks.push(mark);
    else clusters.push({ marks: [mark], x, endX, colour: placed.style.colour });
  }
  return clusters.sort((a, b) => a.x - b.x);
}

function labelOf([{ run, tag, message }, ...others]: readonly Mark[]): string {
  const place = run === "." ? tag : `${tag} of ${displayName(run)}`;
  return `${place} ${groupDigits(message)}${others.length > 0 ? `, and ${plural(others.length, "more mark")}` : ""}`;
}

/** Buttons over the canvas, so that the keyboard and screen readers reach them. */
export const AttentionMarks = memo(function AttentionMarks({
  scene,
  tag,
}: {
  scene: Scene;
  tag: string | null;
}) {
  const tags = useMemo(
    () => [...new Set(scene.lines.flatMap((placed) => tagOf(placed, tag) ?? []))],
    [scene, tag],
  );
  const marks = useMarksOf(tags);
  const clusters = useMemo(
    () => (marks.length > 0 ? clusterMarks(scene, tag, marks) : []),
    [scene, tag, marks],
  );
  const [opened, setOpened] = useState<Opened | null>(null);
  const top = scene.plot.top + FROM_TOP_PX;
  return (
    <>
      {clusters.map(({ marks, x, endX, colour }) => (
        <button
          key={keyOf(marks[0])}
          type="button"
          className="attention-mark"
          style={{ left: x, top, color: colour }}
          aria-label={labelOf(marks)}
          title={labelOf(marks)}
          onClick={(event) => setOpened({ marks, anchor: event.currentTarget.getBoundingClientRect() })}
        >
          <span
            className="attention-stretch"
            style={{ width: endX - x, height: scene.plot.bottom - top - 16 }}
          />
          <KindIcon kind={marks[0].kind} />
        </button>
      ))}
      {opened && <MarksPopover {...opened} onClose={() => setOpened(null)} />}
    </>
  );
});
