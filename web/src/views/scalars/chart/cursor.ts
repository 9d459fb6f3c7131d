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
function xOnCard(cursor: Cursor | null, tag: string, linked: boolean): number | null {
  return cursor && (linked || cursor.tag === tag) ? cursor.x : null;
}

export function useCursorX(tag: string): number | null {
  const linked = useScalarSettings((settings) => settings.linked);
  return useCursor((cursor) => xOnCard(cursor, tag, linked));
}

/** Calls back now and at each move, without rendering anything. Gives a function that stops it. */
export function followCursorX(tag: string, listener: (x: number | null) => void): () => void {
  const report = () => listener(xOnCard(useCursor.getState(), tag, useScalarSettings.getState().linked));
  report();
  return useCursor.subscribe(report);
}
