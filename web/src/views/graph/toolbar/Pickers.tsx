import type { GraphEntry, Trace } from "../../../api/graph";
import { LATEST, type Option, stepOptions, tracesOfWorker, workersOf } from "../data/traces";
import { chooseGraph, setSettings, useGraphSettings } from "../settings";
import { graphTitle, shortDevice } from "../wording";

interface Props {
  label: string;
  options: readonly Option[];
  /** One that is not among the options, as in a stale link, shows as the first. */
  value: string | null;
  onChange(value: string): void;
}

function Picker({ label, options, value, onChange }: Props) {
  const shown = options.find((option) => option.value === value) ?? options[0];
  return (
    <label className="graph-picker">
      <span>{label}</span>
      <select
        aria-label={label}
        title={shown.label}
        value={shown.value}
        onChange={(event) => onChange(event.target.value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </label>
  );
}

export function GraphPicker({ entries, entry }: { entries: readonly GraphEntry[]; entry: GraphEntry }) {
  const options = entries.map((each) => ({ value: each.id, label: graphTitle(each) }));
  return <Picker label="Graph" options={options} value={entry.id} onChange={chooseGraph} />;
}

function compareWith(baseline: string): void {
  const { colourMode } = useGraphSettings.getState();
  // Only these two colourings show a difference.
  const keepsColours = baseline === "" || colourMode === "memory";
  setSettings({ baseline: baseline || null, colourMode: keepsColours ? colourMode : "time" });
}

export function TracePickers({ traces }: { traces: readonly Trace[] }) {
  const { worker, step, baseline } = useGraphSettings();
  const workers = workersOf(traces).map((name) => ({ value: name, label: shortDevice(name) }));
  const available = tracesOfWorker(traces, worker);
  const steps = stepOptions(available);
  return (
    <>
      {workers.length > 1 && (
        <Picker
          label="Worker"
          options={[{ value: "", label: "All together" }, ...workers]}
          value={worker}
          onChange={(name) => setSettings({ worker: name || null })}
        />
      )}
      <Picker
        label="Step"
        options={steps}
        value={step}
        onChange={(choice) => setSettings({ step: choice === LATEST ? null : choice })}
      />
      {available.length > workersOf(available).length && (
        <Picker
          label="Compare with"
          options={[{ value: "", label: "Nothing" }, ...steps]}
          value={baseline}
          onChange={compareWith}
        />
      )}
    </>
  );
}
