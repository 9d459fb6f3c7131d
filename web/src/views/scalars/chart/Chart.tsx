import { type KeyboardEvent, useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef } from "react";
import { openDump } from "../../../state/debugLink";
import { useHighlightedRun } from "../../../state/runs";
import { useTheme } from "../../../state/theme";
import { Afterwards } from "../../../ui/Afterwards";
import { freshContext, INKS } from "../../../ui/plot/canvas";
import { AttentionMarks } from "../../attention/AttentionMarks";
import { useCaptures } from "../data/captures";
import { resetZoom } from "../settings";
import { CaptureMarks } from "./CaptureMarks";
import { captureOfReading, captureUnder } from "./captureLinks";
import { moveCursor, useCursorX } from "./cursor";
import { handleChartKey } from "./keyboard";
import { panBy, zoomBy } from "./navigation";
import { paintChart } from "./paintChart";
import { isCrowd } from "./paintCrowd";
import { paintOverlay } from "./paintOverlay";
import { cancelPaint, paintSome, requestPaint } from "./paintQueue";
import { type CrossSection, readingNear } from "./probe";
import type { Scene } from "./scene";
import { Tooltip } from "./Tooltip";
import { TraceMarks } from "./TraceMarks";
import { pointIn, usePointer } from "./usePointer";
import { useStepPicking } from "./useStepPicking";

interface Props {
  /** The card's. */
  id: string;
  title: string;
  scene: Scene;
  section: CrossSection | null;
  /** A chart that has the screen to itself takes the keyboard, and zooms with a bare wheel. */
  isFullScreen: boolean;
  onPainted(scene: Scene): void;
}

const ZOOM_PER_WHEEL_PX = 1.003;

let hasPaintedAny = false;

export function Chart({ id, title, scene, section, isFullScreen, onPainted }: Props) {
  const ink = INKS[useTheme()];
  const chartCanvas = useRef<HTMLCanvasElement>(null);
  const overlayCanvas = useRef<HTMLCanvasElement>(null);

  useLayoutEffect(() => {
    const canvas = chartCanvas.current;
    if (!canvas) return;
    requestPaint(
      chartCanvas,
      paintChart(canvas, scene, ink, () => onPainted(scene)),
    );
    // The page's first chart has no other to share a frame with.
    if (!hasPaintedAny) queueMicrotask(paintSome);
    hasPaintedAny = true;
  }, [scene, ink, onPainted]);
  useLayoutEffect(() => () => cancelPaint(chartCanvas), []);

  const captures = useCaptures();
  const { pointer, movePointer, selection, handlers } = usePointer(id, scene, (point) => {
    const clicked = captureUnder(scene, point, captures);
    const reading = readingNear(scene, point);
    if (clicked) openDump(clicked.name);
    else if (reading) picking.pick(reading);
  });
  const focus = useMemo(() => pointer && readingNear(scene, pointer), [scene, pointer]);
  const picking = useStepPicking(id, scene, focus);
  const { step } = picking;
  const linked = useMemo(() => focus && captureOfReading(focus, captures), [focus, captures]);
  const isOnLink = linked !== null && pointer !== null && captureUnder(scene, pointer, captures) !== null;
  const focusX = focus?.placed.line.x[focus.row];
  useEffect(() => {
    if (focusX === undefined) return;
    moveCursor({ id, axis: scene.axis, x: focusX });
    return () => moveCursor(null);
  }, [id, scene.axis, focusX]);

  const cursorX = useCursorX(id, scene.axis);
  const listedRun = useHighlightedRun();
  // In a crowd, the line under the pointer could not be followed unless it is lifted out.
  const highlightedRun =
    focus && isCrowd([...scene.lines, ...scene.members]) ? focus.placed.line.runName : listedRun;
  const hasOverlay = highlightedRun !== null || cursorX !== null || step !== null || selection !== null;
  useLayoutEffect(() => {
    const context = hasOverlay && overlayCanvas.current && freshContext(overlayCanvas.current, scene.size);
    if (context)
      paintOverlay(context, scene, { highlightedRun, cursorX, step, section, focus, selection }, ink);
  }, [hasOverlay, scene, highlightedRun, cursorX, step, section, focus, selection, ink]);

  const onWheel = useEffectEvent((event: WheelEvent, canvas: Element) => {
    if (event.shiftKey) panBy(id, scene, event.deltaX + event.deltaY);
    else if (isFullScreen || event.ctrlKey || event.metaKey) {
      zoomBy(id, scene, ZOOM_PER_WHEEL_PX ** event.deltaY, pointIn(canvas, event).x);
    } else return;
    event.preventDefault();
  });
  useEffect(() => {
    // React's wheel listeners are passive, and could not keep the page from scrolling or zooming.
    const canvas = chartCanvas.current;
    const listener = (event: WheelEvent) => canvas && onWheel(event, canvas);
    canvas?.addEventListener("wheel", listener, { passive: false });
    return () => canvas?.removeEventListener("wheel", listener);
  }, []);

  useEffect(() => {
    if (isFullScreen) chartCanvas.current?.focus({ focusVisible: false });
  }, [isFullScreen]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && linked) openDump(linked.name);
    if (event.key === " " && focus) {
      picking.pick(focus);
      event.preventDefault();
    }
    if (handleChartKey(event, { id, scene, focus, movePointer })) event.preventDefault();
  }

  return (
    <>
      <canvas
        ref={chartCanvas}
        className={isOnLink ? "chart on-link" : "chart"}
        tabIndex={0}
        aria-label={`Chart of ${title}. Arrow keys read its points; plus and minus zoom.`}
        onKeyDown={onKeyDown}
        onBlur={() => movePointer(null)}
        onMouseDown={picking.onMouseDown}
        onDoubleClick={() => {
          picking.undoClicks();
          resetZoom(id);
        }}
        {...handlers}
      />
      <canvas ref={overlayCanvas} className="chart-overlay" hidden={!hasOverlay} />
      <Afterwards>
        <TraceMarks scene={scene} />
        <CaptureMarks scene={scene} captures={captures} />
        <AttentionMarks scene={scene} tag={title} />
      </Afterwards>
      {focus && pointer && (
        <Tooltip
          scene={scene}
          section={section}
          focus={focus}
          pointer={pointer}
          capture={linked}
          chart={chartCanvas}
        />
      )}
    </>
  );
}
