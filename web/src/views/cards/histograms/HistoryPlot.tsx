import { useMemo } from "react";
import { FindingError, type Item } from "../../../api/cards";
import type { Run } from "../../../api/catalog";
import { type History, MEDIAN, readHistograms, type Slice } from "../../../api/charts";
import type { Axis } from "../../../api/scalars";
import { useHighlightedRun } from "../../../state/runs";
import { formatCount, plural } from "../../../ui/format";
import { Icon } from "../../../ui/Icon";
import type { Context } from "../../../ui/plot/canvas";
import { nearest, type PlotInk } from "../../../ui/plot/frame";
import type { Point } from "../../../ui/plot/geometry";
import { groupDigits } from "../../../ui/wording";
import { CardLoading, CardNote, CardProblem } from "../parts";
import { Plot, usePlotArea } from "../plot/Plot";
import { FindingNotice, MOST_READOUT_ROWS, PlotLegend } from "../plot/RunRows";
import { type OfRun, picksOf, useAcrossRuns, valueUrls } from "../plot/useAcrossRuns";
import type { PlotActions } from "../plot/useGestures";
import { useSetStep, useStep } from "../stepCursor";
import { bands } from "./bands";
import type { Drawing, Layout } from "./drawing";
import { BucketReadout, PercentileReadout, SliceNote } from "./readouts";
import { useHistogramSettings, useZooms } from "./settings";
import { layOutHistories, useHistories } from "./useHistories";

interface Props {
  drawing: Drawing;
  tag: string;
  /** Only bands take more than one. */
  runs: readonly Run[];
  isVisible: boolean;
  itemOf(run: Run): Item | undefined;
}

function timeOf(item: Item, run: Run, axis: Axis): number {
  return axis === "step" ? item.step : item.wallTime - (axis === "relative" ? (run.start_time ?? 0) : 0);
}

/** Each run's slice at the pointer. The run whose median is nearest comes first. */
function slicesAt(layout: Layout, histories: readonly OfRun<History>[], pointer: Point) {
  const distance = (slice: Slice) =>
    Math.hypot(layout.distance(slice, pointer), layout.frame.y.pixel(slice.least[MEDIAN]) - pointer.y || 0);
  return histories
    .flatMap((history) => {
      const slice = nearest(history.data.slices, (each) => layout.distance(each, pointer));
      return slice ? { history, slice, run: history.run, key: slice.typical.key } : [];
    })
    .sort((a, b) => distance(a.slice) - distance(b.slice))
    .slice(0, MOST_READOUT_ROWS);
}

function WhyNoPicture({ histories }: { histories: readonly OfRun<History>[] }) {
  const flaw = histories.find(({ data }) => data.firstFlaw)?.data.firstFlaw;
  if (flaw) return <CardProblem error={new FindingError(flaw.finding)} />;
  const hasSteps = histories.some(({ data }) => data.slices.length > 0);
  return (
    <CardNote>
      {hasSteps ? "These histograms hold no values." : "A restart has superseded every step."}
    </CardNote>
  );
}

function FlawButton({ histories }: { histories: readonly OfRun<History>[] }) {
  const setStep = useSetStep();
  const flaw = histories.find(({ data }) => data.firstFlaw)?.data.firstFlaw;
  if (!flaw) return null;
  const count = histories.reduce((sum, { data }) => sum + data.flawed, 0);
  return (
    <button
      type="button"
      className="plot-notice"
      title={`${groupDigits(flaw.finding.message)}\nGo to step ${formatCount(flaw.step)}`}
      onClick={() => setStep(flaw.step)}
    >
      <Icon name="warning" /> {plural(count, "bad step")}
    </button>
  );
}

/** Histograms over time, in one of the drawings. */
export function HistoryPlot({ drawing, tag, runs, isVisible, itemOf }: Props) {
  const area = usePlotArea();
  const { size, pointer } = area;
  const loaded = useHistories(drawing, tag, runs, isVisible ? size : null);
  const { all: histories, view } = loaded;
  const { zoomTime, zoomValues } = useZooms();
  const isLog = useHistogramSettings((settings) => settings.isLog);

  const picture = useMemo(
    () => size && histories && layOutHistories(drawing, size, histories, view, isLog),
    [drawing, size, histories, view, isLog],
  );

  // Outlines show the histogram at the cursor. The others need it only to say what is wrong with it.
  const showsOutlines = drawing.valuesAlong === "x";
  const needed =
    histories?.filter(({ data }) => showsOutlines || data.flawed > 0).map(({ run }) => run) ?? [];
  const cursorUrls = valueUrls("histograms", tag, isVisible ? picksOf(needed, itemOf) : []);
  const atCursor = useAcrossRuns(cursorUrls, readHistograms, runs).all ?? [];

  const hovered = picture && histories && pointer ? slicesAt(picture, histories, pointer) : [];
  const focus = hovered.at(0);
  const atPointer = useAcrossRuns(valueUrls("histograms", tag, hovered), readHistograms, runs).all;

  const step = useStep();
  const setStep = useSetStep();
  const highlighted = useHighlightedRun();
  function paintMarks(context: Context, ink: PlotInk) {
    if (!picture) return;
    const run =
      runs.length > 1
        ? nearest(runs, (each) => Math.abs((itemOf(each)?.step ?? NaN) - (step ?? 0)))
        : runs[0];
    const item = run && itemOf(run);
    if (item && (showsOutlines || step !== null)) {
      picture.paintCursor(context, ink, timeOf(item, run, view.axis), atCursor.at(0)?.data);
    }
    const inFocus = focus?.history ?? histories?.find((history) => history.run.name === highlighted);
    if (inFocus) picture.paintFocus(context, ink, inFocus, focus?.slice);
  }

  const actions: PlotActions = {
    zoom: { [drawing.valuesAlong]: zoomValues },
    pick: () => focus && setStep(focus.slice.typical.step),
  };
  if (drawing.timeAlong) actions.zoom[drawing.timeAlong] = zoomTime;

  function readout() {
    const histograms = hovered.flatMap(({ run }) => atPointer?.find((each) => each.run === run) ?? []);
    if (!picture || !pointer || !focus || histograms.length === 0) return null;
    const along = drawing.valuesAlong;
    const outOf = histories?.length ?? 0;
    return (
      <>
        {drawing === bands ? (
          <PercentileReadout histograms={histograms} outOf={outOf} />
        ) : (
          <BucketReadout
            histograms={histograms}
            outOf={outOf}
            scale={picture.frame[along]}
            pixel={pointer[along]}
          />
        )}
        <SliceNote slice={focus.slice} />
      </>
    );
  }

  function message() {
    if (loaded.error) return <CardProblem error={loaded.error} onRetry={loaded.retry} />;
    if (!histories) return <CardLoading />;
    if (!picture) return <WhyNoPicture histories={histories} />;
    if (picture.count === 0) return <p className="plot-notice muted">No step lies within the zoom.</p>;
    const isCursorFlawed = cursorUrls.length > 0 && atCursor.some(({ data }) => data.finding);
    return isCursorFlawed ? <FindingNotice all={atCursor} /> : <FlawButton histories={histories} />;
  }

  return (
    <>
      <Plot
        area={area}
        label={`${drawing.title} of ${tag}`}
        picture={picture}
        paintMarks={paintMarks}
        actions={actions}
        readout={readout()}
      >
        {message()}
      </Plot>
      {drawing === bands && <PlotLegend all={runs.map((run) => ({ run, data: null }))} />}
    </>
  );
}
