import { type FocusEvent, memo } from "react";
import type { Run } from "../api/catalog";
import { useActiveRuns } from "../state/activity";
import type { RunStyle } from "../state/runStyles";
import { highlightRun } from "../state/runs";
import { onlyRun, withRun } from "../state/selection";
import { useSettings } from "../state/settings";
import type { ColourTarget } from "./ColourPicker";
import { ShortName } from "./ShortName";
import { Swatch } from "./Swatch";
import type { NameShortener } from "./shortNames";

/** The checkbox, the swatch and the gaps around them; and the dot of an active run. */
const BESIDE_NAME_PX = 70;
const DOT_PX = 9;

interface Props {
  run: Run;
  style: RunStyle;
  shortener: NameShortener;
  widthPx: number;
  top: number;
  isShown: boolean;
  isCurrent: boolean;
  onFocus(name: string): void;
  onPickColour(target: ColourTarget): void;
}

export const RunRow = memo((props: Props) => {
  const { run, style, shortener, widthPx, top, isShown, isCurrent, onFocus, onPickColour } = props;
  const { name } = run;
  const isActive = useActiveRuns((active) => active.has(run.id));
  const tabIndex = isCurrent ? 0 : -1;

  function focus(event: FocusEvent) {
    onFocus(name);
    // A click leaves the focus here as well, but should not dim the other runs once the pointer has gone.
    if (event.target.matches(":focus-visible")) highlightRun(name);
  }

  function show(checked: boolean) {
    useSettings.setState(({ runRules }) => ({ runRules: withRun(runRules, name, checked) }));
  }

  return (
    <li
      className="run-row"
      style={{ top }}
      onPointerEnter={() => highlightRun(name)}
      onPointerLeave={() => highlightRun(null)}
      onFocus={focus}
      onBlur={() => highlightRun(null)}
    >
      <label title={name}>
        <input
          type="checkbox"
          aria-label={name}
          tabIndex={tabIndex}
          checked={isShown}
          onChange={(event) => show(event.target.checked)}
        />
        <ShortName
          className="run-name"
          name={name}
          shortener={shortener}
          roomPx={widthPx - BESIDE_NAME_PX - (isActive ? DOT_PX : 0)}
          fontPx={12}
        />
      </label>
      {isActive && (
        <span className="live-dot" role="img" aria-label="Receiving points" title="Receiving points" />
      )}
      <button
        type="button"
        className="run-only"
        tabIndex={tabIndex}
        aria-label={`Show only ${name}`}
        onClick={() => useSettings.setState({ runRules: onlyRun(name) })}
      >
        only
      </button>
      <button
        type="button"
        className="run-colour"
        tabIndex={tabIndex}
        aria-label={`Colour of ${name}`}
        title="Change the colour"
        onClick={(event) => onPickColour({ name, anchor: event.currentTarget.getBoundingClientRect() })}
      >
        <Swatch style={style} />
      </button>
    </li>
  );
});
