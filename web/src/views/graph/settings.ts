import { choiceField, flagField, namesField, searchField, singleField } from "../../state/urlFields";
import { createUrlStore } from "../../state/urlStore";

export const COLOUR_MODES = ["structure", "device", "time", "memory", "status"] as const;
export type ColourMode = (typeof COLOUR_MODES)[number];

const TABLES = ["none", "ops", "devices", "transfers", "findings"] as const;
export type TableName = (typeof TABLES)[number];

const nameField = (key: string) => singleField<string | null>([key], null, String);

/** Boxes are referred to by their keys, which are made of names, so that a link outlives the server. */
export const useGraphSettings = createUrlStore({
  graph: nameField("graph"),
  /** Null takes all workers together. */
  worker: nameField("worker"),
  /** A step choice, as in data/traces.ts. Null follows the latest. */
  step: nameField("step"),
  /** The step choice whose costs are subtracted. */
  baseline: nameField("baseline"),
  colourMode: choiceField<ColourMode>("colourBy", COLOUR_MODES, "structure"),
  opened: namesField("open"),
  /** Overrules the boxes that open by themselves. */
  closed: namesField("closed"),
  /** The kinds of plumbing that are drawn among the model's ops. */
  inlined: namesField("inline"),
  selected: nameField("select"),
  tracesInputs: flagField(["traceInputs"], false),
  tracesOutputs: flagField(["traceOutputs"], false),
  table: choiceField<TableName>("table", TABLES, "none"),
  opSearch: searchField("opSearch", ["opFilter"]),
  /** A column's title, after a minus sign if it descends. */
  opOrder: nameField("opOrder"),
  /** The box that the op table is confined to. */
  tableScope: nameField("tableScope"),
});

export const setSettings = useGraphSettings.setState;

/** What is open and selected is kept, since the runs of a sweep share their names. Their steps differ. */
export function chooseGraph(graph: string): void {
  setSettings({ graph, worker: null, step: null, baseline: null, tableScope: null });
}
