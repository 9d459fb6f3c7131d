import { formatColour, parseColour } from "./palette";
import { formatRule, parseRule } from "./selection";
import { listField, mapField, parseFlag, searchField, singleField } from "./urlFields";
import { createUrlStore } from "./urlStore";

/** The settings that all views share. */
export const useSettings = createUrlStore({
  /** Null, or a view that has no data, means the first that has. */
  view: singleField<string | null>(["view"], null, String),
  /** Null follows the system. */
  darkMode: singleField<boolean | null>(["darkMode"], null, parseFlag),
  runSearch: searchField("runSearch", ["runFilter", "regexInput"]),
  runRules: listField("runs", parseRule, formatRule),
  runColours: mapField("colour", parseColour, formatColour),
});
