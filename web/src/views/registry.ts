import type { ComponentType } from "react";
import type { Catalog } from "../api/catalog";
import { ScalarsView } from "./scalars/ScalarsView";

export interface ViewProps {
  catalog: Catalog;
}

/**
 * A tab of the page. Its component is mounted while the tab is chosen. It takes runs and their colours from
 * `state/runs`, hears of new data from `state/pointChanges`, and keeps its settings in a `createUrlStore`.
 */
export interface View {
  /** Names the view in the URL. Where TensorBoard has the same view, its plugin's name. */
  id: string;
  title: string;
  /** The tab appears once this holds. */
  hasData(catalog: Catalog): boolean;
  /** Wrap it in React's `lazy` to keep its code out of the first download. */
  component: ComponentType<ViewProps>;
}

/** In the order of the tabs. The first is also shown when no view has data, and says why. */
export const VIEWS: readonly View[] = [
  {
    id: "scalars",
    title: "Scalars",
    hasData: (catalog) => catalog.tags.length > 0,
    // Not lazy: most visits start here, and a second download would delay the first chart.
    component: ScalarsView,
  },
];
