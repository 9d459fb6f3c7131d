import type { Share } from "../../../api/graph";
import { formatBytes } from "../../../ui/format";
import { DeviceName } from "../DeviceName";
import type { Facts } from "../data/facts";
import { formatMicros } from "../wording";
import { List } from "./parts";

/** The cost of one op on each of the devices that ran it. */
export function Shares({ facts, shares }: { facts: Facts; shares: readonly Omit<Share, "node">[] }) {
  return (
    <List title="On each device" entries={shares.filter(({ count }) => count > 0)}>
      {({ device, micros, bytes }) => (
        <li key={device}>
          <DeviceName facts={facts} device={device} />
          <span>
            {formatMicros(micros)} · {formatBytes(bytes)}
          </span>
        </li>
      )}
    </List>
  );
}
