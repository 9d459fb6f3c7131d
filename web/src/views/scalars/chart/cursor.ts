import { create } from "zustand";
import { useScalarSettings } from "../settings";

interface Cursor {
  /** The card that has the pointer. */
  tag: string;
  /** In the axis' unit. */
  x: number;
}

const useCursor = create<Cursor | null>(() => null);

export function moveCursor(cursor: Cursor | null): void {
  useCursor.setState(cursor, true);
}

/** Where a card should show the cursor: its own, or while cards are linked, that of any card. */
export function useCursorX(tag: string): number | null {
  const linked = useScalarSettings((settings) => settings.linked);
  return useCursor((cursor) => (cursor && (linked || cursor.tag === tag) ? cursor.x : null));
}
