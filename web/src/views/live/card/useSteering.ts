import { type KeyboardEvent, type PointerEvent, type RefObject, useEffect, useRef, useState } from "react";
import { clamp } from "../../../ui/clamp";
import { type Camera, type Point, type Stage, WHOLE } from "../picture/camera";
import { PRINTED_CELL_PX } from "../picture/painter";
import { moveCamera, useLiveSettings } from "../settings";

const KEY_ZOOM = 2;
const WHEEL_ZOOM_PER_PX = 0.004;
const WHEEL_LINE_PX = 30;
const KEY_PAN_SHARE = 0.25;
const READABLE_CELL_PX = 1.5 * PRINTED_CELL_PX;

const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** Read afresh, since several events can come between two renders. */
const cameraOf = (name: string): Camera => useLiveSettings.getState().cameras.get(name) ?? WHOLE;

function pointIn(element: Element, event: { clientX: number; clientY: number }): Point {
  const { left, top } = element.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** Zooms, pans and moves the cursor, by pointer and by keys. The cursor is a cell of the picture. */
export function useSteering(
  ref: RefObject<HTMLElement | null>,
  name: string,
  stage: Stage | null,
  ownsWheel: boolean,
) {
  const [cursor, setCursor] = useState<Point | null>(null);
  const grip = useRef<Point | null>(null);

  // React's own wheel listener is passive, and so could not keep the page from scrolling.
  useEffect(() => {
    const element = ref.current;
    if (!element || !stage) return;
    const onWheel = (event: WheelEvent) => {
      if (!ownsWheel && !event.ctrlKey && !event.metaKey && document.activeElement !== element) return;
      event.preventDefault();
      const distance = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX);
      const point = pointIn(element, event);
      moveCamera(name, stage.zoomed(cameraOf(name), Math.exp(-distance * WHEEL_ZOOM_PER_PX), point));
      setCursor(stage.cellAt(cameraOf(name), point));
    };
    element.addEventListener("wheel", onWheel, { passive: false });
    return () => element.removeEventListener("wheel", onWheel);
  }, [ref, name, stage, ownsWheel]);

  function onPointerMove(event: PointerEvent) {
    if (!stage) return;
    const point = pointIn(event.currentTarget, event);
    if (grip.current) {
      moveCamera(
        name,
        stage.panned(cameraOf(name), { x: point.x - grip.current.x, y: point.y - grip.current.y }),
      );
      grip.current = point;
    }
    setCursor(stage.cellAt(cameraOf(name), point));
  }

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    grip.current = pointIn(event.currentTarget, event);
    onPointerMove(event);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!stage || event.ctrlKey || event.metaKey || event.altKey) return;
    const camera = cameraOf(name);
    const { picture, viewport } = stage;
    const { cell: cellPx, scale } = stage.place(camera);
    const middle = { x: viewport.width / 2, y: viewport.height / 2 };
    const anchor = cursor ? stage.middleOf(camera, cursor) : middle;
    const zoom = (factor: number) => {
      const zoomed = stage.zoomed(camera, factor, anchor);
      moveCamera(name, cursor ? stage.revealing(zoomed, cursor) : zoomed);
    };
    const goTo = (wanted: Point) => {
      const cell = { x: clamp(wanted.x, 0, picture.width - 1), y: clamp(wanted.y, 0, picture.height - 1) };
      setCursor(cell);
      moveCamera(name, stage.revealing(camera, cell));
    };

    const arrow = ARROWS[event.key];
    if (arrow && event.shiftKey) {
      const by = {
        x: -arrow.x * viewport.width * KEY_PAN_SHARE,
        y: -arrow.y * viewport.height * KEY_PAN_SHARE,
      };
      moveCamera(name, stage.panned(camera, by));
      setCursor(null);
    } else if (arrow && cursor) {
      const stride = Math.ceil(1 / (arrow.x === 0 ? cellPx.height : cellPx.width));
      goTo({ x: cursor.x + arrow.x * stride, y: cursor.y + arrow.y * stride });
    } else if (arrow) setCursor(stage.cellAt(camera, middle));
    else if (event.key === "Home") goTo({ x: 0, y: 0 });
    else if (event.key === "End") goTo({ x: picture.width, y: picture.height });
    else if (event.key === "+" || event.key === "=") zoom(KEY_ZOOM);
    else if (event.key === "-") zoom(1 / KEY_ZOOM);
    else if (event.key === "1") zoom(READABLE_CELL_PX / scale);
    else if (event.key === "0") moveCamera(name, WHOLE);
    else return;
    event.preventDefault();
  }

  const handlers = {
    onPointerDown,
    onPointerMove,
    onKeyDown,
    onLostPointerCapture: () => {
      grip.current = null;
    },
    // A finger leaves as soon as it has tapped.
    onPointerLeave: (event: PointerEvent) => event.pointerType !== "touch" && setCursor(null),
    onBlur: () => setCursor(null),
    onDoubleClick: () => moveCamera(name, WHOLE),
  };
  // The picture may have shrunk under the cursor.
  const isInside = cursor && stage && cursor.x < stage.picture.width && cursor.y < stage.picture.height;
  return { cursor: isInside ? cursor : null, handlers };
}
