// What a plot says of each run: beneath it, in its readout, and in a table beside it.

import { type ReactNode, useState } from "react";
import type { RunValue } from "../../../api/charts";
import { displayName, useAliases } from "../../../state/workspace";
import { formatCount, plural } from "../../../ui/format";
import { Icon } from "../../../ui/Icon";
import { type Column, Table } from "../../../ui/Table";
import { groupDigits } from "../../../ui/wording";
import { RunLabel } from "../parts";
import type { OfRun } from "./useAcrossRuns";

const MOST_LEGEND_ENTRIES = 100;
export const MOST_READOUT_ROWS = 8;

interface LegendProps<T> {
  all: readonly Omit<OfRun<T>, "style">[];
  detail?(data: T): ReactNode;
}

export function PlotLegend<T>({ all, detail }: LegendProps<T>) {
  return (
    <ul className="plot-legend" aria-label="Runs" tabIndex={all.length > 4 ? 0 : undefined}>
      {all.slice(0, MOST_LEGEND_ENTRIES).map(({ run, data }) => (
        <li key={run.name}>
          <RunLabel run={run} />
          {detail?.(data)}
        </li>
      ))}
      {all.length > MOST_LEGEND_ENTRIES && (
        <li className="muted">and {plural(all.length - MOST_LEGEND_ENTRIES, "more run")}</li>
      )}
    </ul>
  );
}

interface ReadoutProps<T> {
  titles: readonly string[];
  /** The one in focus comes first. */
  rows: readonly OfRun<T>[];
  cellsOf(data: T): string[];
  /** How many runs the plot has. */
  outOf: number;
}

export function ReadoutTable<T extends RunValue>({ titles, rows, cellsOf, outOf }: ReadoutProps<T>) {
  return (
    <>
      <table>
        <thead>
          <tr>
            {["Run", "Step", ...titles].map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ run, data }, index) => (
            <tr key={run.name} aria-current={index === 0 && rows.length > 1}>
              <td>
                <RunLabel run={run} />
              </td>
              <td>{formatCount(data.stepText)}</td>
              {cellsOf(data).map((text, column) => (
                <td key={titles[column]}>{text}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {outOf > rows.length && <p className="muted">and {plural(outOf - rows.length, "more run")}</p>}
    </>
  );
}

/** The findings of the values on show, over a plot that has others to draw. */
export function FindingNotice({ all }: { all: readonly OfRun<RunValue>[] }) {
  const flawed = all.filter(({ data }) => data.finding);
  const finding = flawed[0]?.data.finding;
  if (!finding) return null;
  return (
    <p
      className="plot-notice"
      role="alert"
      data-finding={finding.code}
      title={`${finding.fix}\n${finding.path}`}
    >
      <Icon name="warning" /> {all.length > 1 && `${displayName(flawed[0].run.name)}: `}
      {groupDigits(finding.message)}
      {flawed.length > 1 && ` So it is with ${plural(flawed.length - 1, "more run")}.`}
    </p>
  );
}

interface TableProps<T, Row> {
  label: string;
  all: readonly OfRun<T>[];
  columns: readonly Column<Row>[];
  rowsOf(data: T): readonly Row[];
  summary(data: T): string;
}

/** The numbers behind one run's line. */
export function ValueTable<T, Row>({ label, all, columns, rowsOf, summary }: TableProps<T, Row>) {
  const [name, setName] = useState("");
  const aliases = useAliases();
  const [order, setOrder] = useState("");
  const shown = all.find(({ run }) => run.name === name) ?? all.at(0);
  if (!shown) return null;
  return (
    <div className="plot-table">
      {all.length > 1 && (
        <select
          aria-label="Run in the table"
          value={shown.run.name}
          onChange={(event) => setName(event.target.value)}
        >
          {all.map(({ run }) => (
            <option key={run.name} value={run.name}>
              {aliases.get(run.name) ?? run.name}
            </option>
          ))}
        </select>
      )}
      <p className="muted">{summary(shown.data)}</p>
      <Table
        label={label}
        rows={rowsOf(shown.data)}
        columns={columns}
        order={order}
        onOrder={setOrder}
        whenEmpty="There are none at this step."
      />
    </div>
  );
}

export function numberColumn<Row>(
  title: string,
  value: (row: Row) => number,
  format: (value: number) => string,
  width = "minmax(44px, 1fr)",
): Column<Row> {
  return { title, width, isNumeric: true, value, render: (row) => format(value(row)) };
}
