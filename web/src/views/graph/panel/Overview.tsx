import { useMemo } from "react";
import { MODEL_ROLE } from "../../../api/graph";
import { useTheme } from "../../../state/theme";
import { formatCount } from "../../../ui/format";
import { setInlined } from "../actions";
import { deviceColour } from "../colour/byDevice";
import { INKS } from "../colour/inks";
import { DeviceName } from "../DeviceName";
import { summariseDevices } from "../data/devices";
import type { Facts } from "../data/facts";
import type { Graph } from "../data/graph";
import { describeItem } from "../layout/captions";
import { Meter } from "../Meter";
import { useGraphSettings } from "../settings";
import type { Exhibit } from "../useExhibit";
import { formatChange, formatMicros, formatShare, ROLE_NAMES } from "../wording";
import { StatusFact } from "./GroupDetails";
import { GroupHealth } from "./HealthDetails";
import { Highlights } from "./Highlights";
import { CostFacts, Fact, List } from "./parts";

function Devices({ facts }: { facts: Facts }) {
  const inks = INKS[useTheme()];
  const step = facts.analysis.step_micros;
  return (
    <List title={facts.isTraced ? "Devices, and how busy" : "Devices"} entries={summariseDevices(facts)}>
      {({ index, used, remark, busy_micros: busy }) => (
        <li key={index}>
          <DeviceName facts={facts} device={index} />
          <span>
            {remark && <span className={used ? "graph-flag" : "muted"}>{remark}</span>}
            {facts.isTraced && !remark && (
              <Meter part={busy} whole={step} colour={deviceColour(facts, index, inks)} />
            )}
            {facts.isTraced && used && <span className="graph-percent">{formatShare(busy, step)}</span>}
          </span>
        </li>
      )}
    </List>
  );
}

function Plumbing({ graph }: { graph: Graph }) {
  const inlined = useGraphSettings((settings) => settings.inlined);
  const kinds = useMemo(() => {
    const all = ROLE_NAMES.map((name, role) => ({ name, role, count: 0 }));
    for (const role of graph.nodes.role) all[role].count++;
    return all.filter(({ role, count }) => role !== MODEL_ROLE && count > 0);
  }, [graph]);
  return (
    <List title="Set aside, in all scopes" entries={kinds}>
      {({ name, count }) => (
        <li key={name}>
          <label title="Untick to draw these among the model's ops, with their edges">
            <input
              type="checkbox"
              checked={!inlined.includes(name)}
              onChange={(event) => setInlined(name, !event.target.checked)}
            />
            {graph.dialect === "pytorch" ? "Backward pass and optimiser" : name}
          </label>
          <span className="muted">{formatCount(count)}</span>
        </li>
      )}
    </List>
  );
}

/** The panel's page while nothing is selected. */
export function Overview({ exhibit }: { exhibit: Exhibit }) {
  const { graph, outline, facts, baseline, tallies, baselineTallies, health } = exhibit;
  const { root } = outline;
  return (
    <>
      <header>
        <h2>Whole graph</h2>
        <p className="muted">
          {describeItem(graph, root)}. Click a box for its details; double-click to open it.
        </p>
      </header>
      {health && <GroupHealth outline={outline} health={health} item={root} />}
      {tallies && facts?.isTraced && (
        <dl>
          <Fact term="Step">
            {formatMicros(facts.analysis.step_micros)}
            <span className="muted"> from start to end</span>
            {baseline && (
              <p>{formatChange("micros", facts.analysis.step_micros - baseline.analysis.step_micros)}</p>
            )}
          </Fact>
          <CostFacts cost={tallies.of(root)} baseline={baselineTallies?.of(root)} />
          <StatusFact tally={tallies.of(root)} />
        </dl>
      )}
      {facts && <Devices facts={facts} />}
      <Highlights exhibit={exhibit} item={root} />
      <Plumbing graph={graph} />
    </>
  );
}
