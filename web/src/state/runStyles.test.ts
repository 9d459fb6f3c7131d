import { expect, test } from "vitest";
import { findFamilies } from "./families";
import { type ColourChoice, PALETTE } from "./palette";
import { styleRuns, styleWriter } from "./runStyles";

test("a chosen colour goes to the eval runs that have none of their own", () => {
  const chosen = new Map<string, ColourChoice>([
    ["m", 4],
    ["m/test", "#123456"],
  ]);
  const styles = styleRuns(findFamilies(["m", "m/eval", "m/test"]), new Map(), chosen, "light");
  expect(styles.get("m/eval")?.colour).toBe(PALETTE[4].light);
  expect(styles.get("m/test")?.colour).toBe("#123456");
});

test("twelve writers of a run look different", () => {
  const style = { colour: "#0072b2", dash: [], marker: null };
  const looks = Array.from({ length: 12 }, (_, writer) => styleWriter(style, writer));
  expect(looks.slice(0, 3).map(({ colour }) => colour)).toEqual(["#0072b2", "#73b1d5", "#00446b"]);
  expect(new Set(looks.map((look) => JSON.stringify(look))).size).toBe(12);
});
