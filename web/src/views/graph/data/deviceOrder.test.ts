import { expect, test } from "vitest";
import { device } from "../../../testing/graphs";
import { DeviceOrder } from "./deviceOrder";

test("devices in use are numbered by name, then requests, and an alias is not", () => {
  const devices = [
    device("CPU:0", { used: false }),
    device("GPU:10"),
    device("GPU:*", { used: false, is_alias: true }),
    device("GPU:2"),
  ];
  expect(new DeviceOrder().placesOf(devices)).toEqual([2, 1, -1, 0]);
});

test("a device keeps its place in a step that lacks the others", () => {
  const order = new DeviceOrder();
  order.placesOf([device("GPU:0"), device("GPU:1")]);
  expect(order.placesOf([device("CPU:0"), device("GPU:1")])).toEqual([2, 1]);
});
