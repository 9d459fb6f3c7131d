import { useEffect } from "react";

const TYPING = "input:not([type=checkbox]), select, textarea, dialog";

/** Keys that work anywhere in the view, except where the user is typing. A capital does as its small letter. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const action = actions[event.key] ?? actions[event.key.toLowerCase()];
      const isCombination = event.metaKey || event.ctrlKey || event.altKey;
      if (!action || isCombination || (event.target as Element).closest(TYPING)) return;
      event.preventDefault();
      action();
    }
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  });
}
