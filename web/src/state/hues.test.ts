import { expect, test } from "vitest";
import { numbered, runsNamed } from "../testing/samples";
import { findFamilies } from "./families";
import { type Deal, dealHues } from "./hues";

const FRESH: Deal = { hues: new Map(), shown: new Set() };

function deal(last: Deal, names: string[], shown = names): Deal {
  const runs = runsNamed(names);
  return dealHues(
    runs,
    runs.filter((run) => shown.includes(run.name)),
    findFamilies(names),
    last,
  );
}

const huesOf = ({ hues }: Deal, names: string[]) => names.map((name) => hues.get(name));
const SWEEP = numbered("run", 100);

test("hues go by start time, whatever the order of the list", () => {
  const runs = runsNamed(["c", "a", "b"]).reverse();
  expect(huesOf(dealHues(runs, runs, new Map(), FRESH), ["c", "a", "b"])).toEqual([0, 1, 2]);
});

test("ten shown models differ, even if they were dealt one hue", () => {
  const shown = SWEEP.filter((name) => name.endsWith("1"));
  expect(huesOf(deal(FRESH, SWEEP, shown), shown)).toEqual([1, 0, 2, 3, 4, 5, 6, 7, 8, 9]);
});

test("twenty shown models share each hue between two", () => {
  const shown = SWEEP.filter((name) => /[12]$/.test(name));
  const hues = huesOf(deal(FRESH, SWEEP, shown), shown);
  expect(hues.toSorted().join("")).toBe("00112233445566778899");
});

test("of more than ten shown models, the first ten differ, and a second deal changes none", () => {
  const shown = ["run1", "run11", "run21", ...SWEEP.slice(30, 50)];
  const first = deal(FRESH, SWEEP, shown);
  expect(new Set(huesOf(first, shown.slice(0, 10))).size).toBe(10);
  expect(deal(first, SWEEP, shown)).toEqual(first);
});

test("the model that was shown later gives way, and does not change back", () => {
  const alone = deal(FRESH, SWEEP, ["run15"]);
  const both = deal(alone, SWEEP, ["run5", "run15"]);
  expect(huesOf(both, ["run5", "run15"])).toEqual([0, 5]);
  expect(huesOf(deal(both, SWEEP, ["run5"]), ["run5"])).toEqual([0]);
});

test("runs keep their hues as others come and go", () => {
  const after = deal(deal(FRESH, ["a", "b", "c"]), ["b", "c", "d", "e"]);
  expect(huesOf(after, ["b", "c", "d", "e"])).toEqual([1, 2, 0, 3]);
});

test("an eval run shares its hue with a train run that appears later", () => {
  const after = deal(deal(FRESH, ["other", "m/eval"]), ["m/train", "other", "m/eval"]);
  expect(huesOf(after, ["other", "m/train", "m/eval"])).toEqual([0, 1, 1]);
});
