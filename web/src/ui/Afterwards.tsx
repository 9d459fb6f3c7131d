import type { ReactNode } from "react";
import { create } from "zustand";
import "./afterwards.css";

const useIsHeld = create<boolean>(() => false);

/** Until the function that this gives is called, `Afterwards` shows nothing. */
export function holdAfterwards(): () => void {
  useIsHeld.setState(true, true);
  return () => useIsHeld.setState(false, true);
}

/**
 * For what the page's first chart can do without. It must have no bearing on that chart's place, so the box
 * of a bar stays outside.
 */
export function Afterwards({ children }: { children: ReactNode }) {
  return useIsHeld() ? null : children;
}

/** From this width on, the header and the dashboard's toolbars keep to one line, even in a wide font. */
const ONE_LINE_WINDOW_PX = 1420;

/** Whether the empty bars are as high as they will be. Settings in the address can lengthen the toolbar. */
export function barsKeepTheirHeight(): boolean {
  return innerWidth >= ONE_LINE_WINDOW_PX && location.hash === "";
}
