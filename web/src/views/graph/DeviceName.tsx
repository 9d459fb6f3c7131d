import { useTheme } from "../../state/theme";
import { deviceColour } from "./colour/byDevice";
import { INKS } from "./colour/inks";
import type { Facts } from "./data/facts";

/** A device with its colour. The sample is hollow for one that is only asked for. */
export function DeviceName({
  facts,
  device,
  isRequest,
}: {
  facts: Facts;
  device: number;
  isRequest?: boolean;
}) {
  const colour = deviceColour(facts, device, INKS[useTheme()]);
  const { name, used } = facts.analysis.devices[device];
  return (
    <span title={name}>
      <i className={used && !isRequest ? "graph-sample" : "graph-sample hollow"} style={{ color: colour }} />
      {isRequest && "asks for "}
      {facts.deviceNames[device]}
    </span>
  );
}
