import { useSettings } from "./settings";

/** Follows a link to a view, so that Back returns. A frame leaves the history to the page around it. */
export function jumpTo(view: string): void {
  // The stores write the new address into this entry shortly.
  if (useSettings.getState().view !== view && window.top === window) history.pushState(null, "");
  useSettings.setState({ view });
}
