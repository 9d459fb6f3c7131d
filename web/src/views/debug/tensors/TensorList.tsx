// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot scroll through a million rows
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid has the focus, and names its active row
import { type KeyboardEvent, useEffect, useId, useRef } from "react";
import { fetchRows, type Row, type Tensor } from "../../../api/debug";
import { useDebugLink } from "../../../state/debugLink";
import { clamp } from "../../../ui/clamp";
import { formatCount, formatShape, plural } from "../../../ui/format";
import { distanceOf } from "../../../ui/moves";
import { Scroller, useScrolling } from "../../../ui/Scroller";
import { indices } from "../../../ui/scrollAxis";
import { Toggle } from "../../../ui/Toggle";
import { useKeys } from "../../../ui/useKeys";
import { shortDevice } from "../../../ui/wording";
import type { Inspection } from "../data/inspection";
import { HealthPill, Problem } from "../parts";
import { pickTensor, setSettings, useDebugSettings } from "../settings";
import { useAttempt } from "../useAttempt";
import { useListing, useRowsNear } from "./useListing";

const ROW_PX = 22;
const TITLES = ["Tensor", "Op", "Shape", "Type", "Device", "Health"];

function Cells({ row, showsStep }: { row: Row; showsStep: boolean }) {
  const shape = row.shape ? formatShape(row.shape) : "";
  return (
    <>
      <span role="gridcell" className="debug-name" title={`${row.name}, step ${formatCount(row.step)}`}>
        {showsStep && <span className="muted">{formatCount(row.step)}</span>}
        <span className="clip-start">
          <bdi>{row.name}</bdi>
        </span>
        {row.pass === "backward" && !row.name.startsWith("backward/") && (
          <abbr title="In the backward pass">bwd</abbr>
        )}
      </span>
      {[row.op, shape, row.dtype, row.device && shortDevice(row.device)].map((text, column) => (
        <span key={TITLES[column + 1]} role="gridcell" title={text ?? undefined}>
          {text}
        </span>
      ))}
      <span role="gridcell">
        <HealthPill row={row} />
      </span>
    </>
  );
}

function Filters({ hasSteps, total }: { hasSteps: boolean; total: number | undefined }) {
  const { nameFilter, typeFilter, onlyBad, allSteps } = useDebugSettings();
  const nameBox = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => nameBox.current?.select() });
  return (
    <header>
      <input
        ref={nameBox}
        type="search"
        aria-label="Filter by name"
        placeholder="Name (regex)"
        spellCheck={false}
        value={nameFilter}
        onChange={({ target }) => setSettings({ nameFilter: target.value })}
      />
      <input
        type="search"
        aria-label="Filter by op type"
        placeholder="Op (regex)"
        spellCheck={false}
        value={typeFilter}
        onChange={({ target }) => setSettings({ typeFilter: target.value })}
      />
      <Toggle
        hint="Only tensors with Inf or NaN"
        pressed={onlyBad}
        onChange={(onlyBad) => setSettings({ onlyBad })}
      >
        Bad only
      </Toggle>
      {hasSteps && (
        <Toggle
          hint="List every step's tensors"
          pressed={allSteps}
          onChange={(allSteps) => setSettings({ allSteps })}
        >
          All steps
        </Toggle>
      )}
      <span className="muted" data-total>
        {total !== undefined && plural(total, "tensor")}
      </span>
    </header>
  );
}

/** In the order of execution. Only the rows near those in sight are fetched. */
export function TensorList({ inspection, tensor }: { inspection: Inspection; tensor: Tensor }) {
  const { nameFilter: name, typeFilter: type, onlyBad: bad, allSteps } = useDebugSettings();
  // The link is ahead of the inspection while a pick loads.
  const chosenId = useDebugLink((link) => link.tensor) ?? tensor.id;
  const filter = { step: allSteps ? undefined : tensor.step_index, name, type, bad };
  const { value: listing, error } = useListing(inspection, filter, tensor.id);
  const total = listing?.total ?? 0;

  const scrolling = useScrolling({ count: total, itemPx: ROW_PX, headPx: ROW_PX });
  const { begin, end, shiftPx } = scrolling.rows;
  const { value: page, error: pageError } = useRowsNear(listing, begin);
  const rowAt = (position: number): Row | undefined => page?.tensors[position - page.offset];

  const located = listing?.locatedId === chosenId ? listing.located : null;
  const isLaidOut = scrolling.size !== null;
  // A dump that grows must not pull the list back.
  useEffect(() => {
    if (located !== null && isLaidOut) scrolling.reveal(located);
  }, [located, isLaidOut]);

  const { attempt, problem } = useAttempt();
  function onKeyDown(event: KeyboardEvent) {
    const distance = distanceOf(event.key);
    if (distance === undefined || !listing || !page || total === 0) return;
    event.preventDefault();
    const inPage = page.tensors.findIndex(({ id }) => id === chosenId);
    const offset = clamp(
      (inPage < 0 ? (listing.located ?? -1) : page.offset + inPage) + distance,
      0,
      total - 1,
    );
    scrolling.reveal(offset);
    attempt(async () => {
      const row =
        rowAt(offset) ??
        (await fetchRows(listing.subject, { ...listing.filter, offset, limit: 1 })).tensors[0];
      pickTensor(row.id);
    });
  }

  const activeId = useId();
  const hasSteps = inspection.dump.steps.length > 1;
  return (
    <section className="debug-pane debug-list">
      <Filters hasSteps={hasSteps} total={listing?.total} />
      <Problem>{error ?? listing?.problem ?? pageError ?? problem}</Problem>
      <Scroller
        scrolling={scrolling}
        role="grid"
        tabIndex={0}
        aria-label="Tensors"
        aria-rowcount={total + 1}
        aria-activedescendant={`${activeId}-${chosenId}`}
        onKeyDown={onKeyDown}
      >
        <div role="row" className="debug-row head">
          {TITLES.map((title) => (
            <span key={title} role="columnheader">
              {title}
            </span>
          ))}
        </div>
        <div style={{ marginTop: -shiftPx }}>
          {indices(begin, end).map((position) => {
            const row = rowAt(position);
            if (!row) return <div key={position} className="debug-row" />;
            return (
              // biome-ignore lint/a11y/useKeyWithClickEvents: the grid takes the keys
              <div
                key={position}
                id={`${activeId}-${row.id}`}
                role="row"
                className={`debug-row ${row.blame}`}
                aria-rowindex={position + 2}
                aria-selected={row.id === chosenId}
                data-name={row.name}
                onClick={() => pickTensor(row.id)}
              >
                <Cells row={row} showsStep={hasSteps && allSteps} />
              </div>
            );
          })}
        </div>
      </Scroller>
      {listing?.total === 0 && (
        <p className="debug-none">
          No tensor passes the filters.
          <button
            type="button"
            className="link"
            onClick={() => setSettings({ nameFilter: "", typeFilter: "", onlyBad: false })}
          >
            Clear them
          </button>
        </p>
      )}
    </section>
  );
}
