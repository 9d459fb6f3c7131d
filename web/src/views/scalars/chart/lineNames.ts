import type { Line } from "../../../api/scalars";

/** A run can have several lines, and each is named apart. */
export function lineName(line: Line): string {
  if (line.superseded) return `${line.runName} (superseded)`;
  return line.writer > 0 ? `${line.runName} (writer ${line.writer + 1})` : line.runName;
}

/** Unique within a chart: several superseded branches share a name, but not their first point. */
export function lineKey(line: Line): string {
  return `${lineName(line)}\n${line.superseded ? `${line.writer} ${line.steps[0]} ${line.wallTimes[0]}` : ""}`;
}
