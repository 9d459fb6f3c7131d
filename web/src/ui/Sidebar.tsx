import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from "react";

const NARROWEST_PX = 200;
const WIDEST_PX = 640;
const KEY_STEP_PX = 24;

interface Props {
  label: string;
  listName: string;
  children: ReactNode;
}

/** A pane at the left edge that can be widened, because names get long. */
export function Sidebar({ label, listName, children }: Props) {
  const [width, setWidth] = useState(236);
  const resize = (wanted: number) => setWidth(Math.min(Math.max(wanted, NARROWEST_PX), WIDEST_PX));

  function onPointerMove(event: PointerEvent) {
    if (event.currentTarget.hasPointerCapture(event.pointerId)) resize(event.clientX);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "ArrowLeft") resize(width - KEY_STEP_PX);
    if (event.key === "ArrowRight") resize(width + KEY_STEP_PX);
  }

  return (
    <aside className="sidebar" style={{ width }} aria-label={label}>
      {children}
      <hr
        className="sidebar-handle"
        tabIndex={0}
        aria-label={`Width of the ${listName}`}
        aria-orientation="vertical"
        aria-valuenow={width}
        aria-valuemin={NARROWEST_PX}
        aria-valuemax={WIDEST_PX}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={onPointerMove}
        onKeyDown={onKeyDown}
      />
    </aside>
  );
}
