import { formatCount } from "../../../ui/format";
import { setOpen } from "../actions";
import { DeviceName } from "../DeviceName";
import type { Facts } from "../data/facts";
import type { Item } from "../outline/item";
import type { Tally } from "../outline/tally";
import { setSettings } from "../settings";
import type { Exhibit } from "../useExhibit";
import { STATUSES } from "../wording";
import { GroupHealth } from "./HealthDetails";
import { Highlights } from "./Highlights";
import { CostFacts, Fact } from "./parts";

export function StatusFact({ tally }: { tally: Tally }) {
  const counts = [...tally.statuses].sort(([a], [b]) => a - b);
  return (
    <Fact term="Status">
      {counts.map(([status, count]) => (
        <p key={status} title={STATUSES[status].meaning}>
          {formatCount(count)} {STATUSES[status].name}
        </p>
      ))}
    </Fact>
  );
}

function DevicesFact({ facts, tally }: { facts: Facts; tally: Tally }) {
  const lines = (counts: ReadonlyMap<number, number>, isRequest: boolean) =>
    [...counts].map(([device, count]) => (
      <p key={device}>
        <DeviceName facts={facts} device={device} isRequest={isRequest} />
        <span className="muted"> · {formatCount(Math.ceil(count))}</span>
      </p>
    ));
  return (
    <Fact term="Devices">
      {lines(tally.placed, false)}
      {lines(tally.requested, true)}
      {tally.unplaced > 0 && <p className="muted">Not known · {formatCount(tally.unplaced)}</p>}
    </Fact>
  );
}

export function GroupDetails({ exhibit, item }: { exhibit: Exhibit; item: Item }) {
  const { outline, scene, facts, tallies, baselineTallies, health } = exhibit;
  const box = scene.boxOf.get(item);
  const tally = tallies?.of(item);
  return (
    <>
      <div className="graph-actions">
        {box && (
          <button type="button" className="outlined" onClick={() => setOpen(item, !box.isOpen)}>
            {box.isOpen ? "Close" : "Open"}
          </button>
        )}
        <button
          type="button"
          className="outlined"
          onClick={() => setSettings({ table: "ops", tableScope: item.key })}
        >
          List its ops
        </button>
      </div>
      {health && <GroupHealth outline={outline} health={health} item={item} />}
      {facts && tally && (
        <dl>
          {facts.deviceNames.length > 0 && <DevicesFact facts={facts} tally={tally} />}
          {facts.isTraced && <StatusFact tally={tally} />}
          {facts.isTraced && (
            <CostFacts cost={tally} baseline={baselineTallies?.of(item)} whole={tallies?.of(outline.root)} />
          )}
        </dl>
      )}
      <Highlights exhibit={exhibit} item={item} />
    </>
  );
}
