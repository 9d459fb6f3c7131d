import { expect, test } from "vitest";
import { device, factsOf, graphOf, TRAINING } from "../../../testing/graphs";
import { summariseDevices } from "./devices";

test("an idle device is exposed, and another name for a busy one is not taken for idle", () => {
  const nothing = { ops_run: 0, micros: 0, busy_micros: 0 };
  const devices = [
    device("CPU:0", { busy_micros: 900 }),
    device("XLA_CPU:0", { ...nothing, is_alias: true }),
    device("GPU:0", { busy_micros: 10 }),
    device("GPU:1", nothing),
    device("GPU:2", { ...nothing, used: false }),
  ];
  const summaries = summariseDevices(factsOf(graphOf(TRAINING), { x: {} }, { devices }));
  expect(summaries.map(({ index, remark }) => [index, remark])).toEqual([
    [0, ""],
    [2, "nearly idle"],
    [3, "idle"],
    [4, "only requested"],
  ]);
});
