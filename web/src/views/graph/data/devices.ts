import type { Device, Transfer } from "../../../api/graph";
import type { Facts } from "./facts";

/** Below this share of the busiest device's time, a device does next to nothing. */
const NEARLY_IDLE_SHARE = 0.05;

export interface DeviceSummary extends Device {
  index: number;
  /** In the order of the legend. */
  place: number;
  /** Empty for a device that is at work, or of which nothing more is known. */
  remark: "" | "only requested" | "idle" | "nearly idle";
  sent: Transfer[];
  received: Transfer[];
}

/** Aliases are left out: their work is counted under another name, so they would look idle. */
export function summariseDevices({ analysis, devicePlaces, isTraced }: Facts): DeviceSummary[] {
  const busiest = analysis.devices.reduce((most, device) => Math.max(most, device.busy_micros), 0);

  function remarkOn(device: Device): DeviceSummary["remark"] {
    if (!device.used) return "only requested";
    if (!isTraced) return "";
    if (device.ops_run === 0) return "idle";
    return device.busy_micros < NEARLY_IDLE_SHARE * busiest ? "nearly idle" : "";
  }
  const all = analysis.devices.map((device, index) => ({
    ...device,
    index,
    place: devicePlaces[index],
    remark: remarkOn(device),
    sent: analysis.transfers.filter(({ from }) => from === index),
    received: analysis.transfers.filter(({ to }) => to === index),
  }));
  return all.filter((device) => !device.is_alias).sort((a, b) => a.place - b.place);
}
