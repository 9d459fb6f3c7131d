import { expect, test } from "vitest";
import { runsNamed } from "../testing/samples";
import { findFamilies } from "./families";
import { type ColourChoice, PALETTE } from "./palette";
import { HueDealer, styleRuns } from "./runStyles";

function styles(dealer: HueDealer, names: string[], chosen = new Map<string, ColourChoice>()) {
  const families = findFamilies(names);
  return Object.fromEntries(styleRuns(families, dealer.deal(runsNamed(names), families), chosen, "light"));
}

test("runs keep their colours as others come and go", () => {
  const dealer = new HueDealer();
  const before = styles(dealer, ["b", "c"]);
  const after = styles(dealer, ["a", "c"]);
  expect(after.c).toEqual(before.c);
  expect(new Set([before.b.colour, before.c.colour, after.a.colour]).size).toBe(3);
});

test("an eval run shares its hue with a train run that appears later", () => {
  const dealer = new HueDealer();
  const before = styles(dealer, ["other", "m/eval"]);
  const after = styles(dealer, ["other", "m/train", "m/eval"]);
  expect(after["m/train"]).toEqual({ colour: before["m/eval"].colour, dash: [], marker: null });
  expect(after["m/eval"].colour).toBe(before["m/eval"].colour);
  expect(after["m/eval"].marker).not.toBeNull();
});

test("a chosen colour goes to the eval runs that have none of their own", () => {
  const chosen = new Map<string, ColourChoice>([
    ["m", 4],
    ["m/test", "#123456"],
  ]);
  const result = styles(new HueDealer(), ["m", "m/eval", "m/test"], chosen);
  expect(result["m/eval"].colour).toBe(PALETTE[4].light);
  expect(result["m/test"].colour).toBe("#123456");
});
