import { type MouseEvent, type PointerEvent, type RefObject, useEffect, useRef } from "react";
import { reveal, select, setOpen } from "../actions";
import type { Point } from "../layout/geometry";
import type { Scene } from "../layout/scene";
import { itemSubject } from "../outline/subject";
import { useGraphSettings } from "../settings";
import { panBy, zoomBy } from "./camera";

/** A press that moves less than this is a click. */
const DRAG_THRESHOLD_PX = 4;
const WHEEL_LINE_PX = 16;

const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

function placeOf(event: { clientX: number; clientY: number }, surface: Element): Point {
  const { left, top } = surface.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

function whatIsUnder({ target }: MouseEvent, scene: Scene) {
  const indexOf = (attribute: string) =>
    Number((target as Element).closest(`[${attribute}]`)?.getAttribute(attribute) ?? Infinity);
  return {
    box: scene.boxes.at(indexOf("data-box")),
    port: scene.ports.at(indexOf("data-port")),
    isHandle: (target as Element).closest("[data-handle]") !== null,
  };
}

function onWheel(event: WheelEvent): void {
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
  const [across, down] = [unit * event.deltaX, unit * event.deltaY];
  // With Shift, some systems report the wheel as turning sideways.
  if (event.shiftKey) panBy(0, -(down || across));
  else if (Math.abs(across) > Math.abs(down)) panBy(-across, 0);
  else {
    // A pinch on a touchpad comes as Ctrl with small steps.
    const speed = event.ctrlKey && Math.abs(down) < 50 ? 0.01 : 0.002;
    zoomBy(Math.exp(-down * speed), placeOf(event, event.currentTarget as Element));
  }
}

/** Dragging, pinching, the wheel and clicks. Gives the handlers for the surface. */
export function usePointer(surface: RefObject<HTMLElement | null>, scene: Scene) {
  const gesture = useRef({ pointers: new Map<number, Point>(), isDrag: false }).current;

  useEffect(() => {
    const element = surface.current;
    // React's own wheel listener is passive, and could not keep the page from zooming.
    element?.addEventListener("wheel", onWheel, { passive: false });
    return () => element?.removeEventListener("wheel", onWheel);
  }, [surface]);

  function onPointerDown(event: PointerEvent) {
    if (event.button === 2) return;
    if (event.isPrimary) gesture.pointers.clear();
    gesture.isDrag = !event.isPrimary;
    gesture.pointers.set(event.pointerId, placeOf(event, event.currentTarget));
  }

  function onPointerMove(event: PointerEvent) {
    const before = gesture.pointers.get(event.pointerId);
    if (!before || event.buttons === 0) return;
    const now = placeOf(event, event.currentTarget);
    if (!gesture.isDrag && distance(before, now) < DRAG_THRESHOLD_PX) return;
    gesture.isDrag = true;
    // Not before, or a click would lose the box that it was on.
    event.currentTarget.setPointerCapture(event.pointerId);
    gesture.pointers.set(event.pointerId, now);

    const otherFinger = [...gesture.pointers.values()].find((place) => place !== now);
    if (otherFinger)
      zoomBy(distance(now, otherFinger) / Math.max(distance(before, otherFinger), 1), otherFinger);
    else panBy(now.x - before.x, now.y - before.y);
  }

  function onPointerUp(event: PointerEvent) {
    gesture.pointers.delete(event.pointerId);
  }

  function onClick(event: MouseEvent) {
    if (gesture.isDrag) return;
    const { box, port, isHandle } = whatIsUnder(event, scene);
    if (event.detail > 1) {
      // If the first click opened a box, the second may land on another.
      const isOnSelected = box && box.item.key === useGraphSettings.getState().selected;
      if (isOnSelected && !isHandle) setOpen(box.item, !box.isOpen);
    } else if (box && isHandle) setOpen(box.item, !box.isOpen);
    else if (port?.target) reveal(itemSubject(port.target));
    else select(box?.item.key ?? null);
  }

  return { onPointerDown, onPointerMove, onPointerUp, onPointerCancel: onPointerUp, onClick };
}
