import type { KeyboardEvent } from "react";
import { reveal, select, setOpen } from "../actions";
import type { Point } from "../layout/geometry";
import { itemSubject } from "../outline/subject";
import type { Look } from "../picture/look";
import { glideTo, panBy, useCamera, ZOOM_STEP, zoomBy } from "./camera";
import { fitted } from "./framing";
import { nextBox } from "./nextBox";

const PAN_STEP_PX = 80;

const DIRECTIONS: Record<string, Point | undefined> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

export function fitAll({ exhibit }: Look): void {
  glideTo(fitted(exhibit.scene, useCamera.getState().viewport));
}

function actionOf({ key, shiftKey }: KeyboardEvent, look: Look): (() => void) | undefined {
  const { selectedBox: box, exhibit } = look;
  const direction = DIRECTIONS[key];
  if (direction && shiftKey) return () => panBy(-PAN_STEP_PX * direction.x, -PAN_STEP_PX * direction.y);
  if (direction) {
    const next = nextBox(exhibit.scene.boxes, box, direction);
    return () => next && reveal(itemSubject(next.item));
  }
  const toggle = () => box && setOpen(box.item, !box.isOpen);
  const around = box?.item.parent;
  const actions: Record<string, () => void> = {
    Enter: toggle,
    " ": toggle,
    Backspace: () => around?.parent && reveal(itemSubject(around)),
    Escape: () => select(null),
    "+": () => zoomBy(ZOOM_STEP),
    "=": () => zoomBy(ZOOM_STEP),
    "-": () => zoomBy(1 / ZOOM_STEP),
    "0": () => fitAll(look),
  };
  return actions[key];
}

export function handleKey(event: KeyboardEvent, look: Look): void {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const action = actionOf(event, look);
  if (!action) return;
  event.preventDefault();
  action();
}
