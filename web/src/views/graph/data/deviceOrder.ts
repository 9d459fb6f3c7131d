import type { Device } from "../../../api/graph";

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** Numbers a graph's devices as they are first seen, so that each keeps its colour from one step or worker to the next. */
export class DeviceOrder {
  private readonly places = new Map<string, number>();

  /** An alias gets no place, and so -1. Devices in use come before those that are only requested. */
  placesOf(devices: readonly Device[]): number[] {
    const unseen = devices
      .filter(({ name, is_alias }) => !is_alias && !this.places.has(name))
      .sort((a, b) => Number(b.used) - Number(a.used) || byName(a.name, b.name));
    for (const { name } of unseen) this.places.set(name, this.places.size);
    return devices.map(({ name }) => this.places.get(name) ?? -1);
  }
}
