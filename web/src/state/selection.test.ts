import { expect, test } from "vitest";
import { numbered, runsNamed } from "../testing/samples";
import { findFamilies } from "./families";
import { NO_SEARCH } from "./search";
import { formatRule, onlyRun, parseRule, type Rule, select, withMatches, withRun } from "./selection";

function shown(names: string[], rules: Rule[]): string[] {
  return select(runsNamed(names), rules, findFamilies(names)).shown.map((run) => run.name);
}

const SWEEP = numbered("run", 2000);

test("the last rule that matches decides", () => {
  const rules = withRun(withMatches([], { text: "a", regex: false }, false), "a2", true);
  expect(shown(["a1", "a2", "b"], rules)).toEqual(["a2", "b"]);
  expect(shown(["a1", "a2", "b"], onlyRun("a1"))).toEqual(["a1"]);
});

test("of very many runs, the newest are shown until all are asked for", () => {
  expect(shown(SWEEP, [])).toEqual(SWEEP.slice(-20));
  expect(select(runsNamed(SWEEP), [], new Map()).heldBack).toBe(1980);
  expect(select(runsNamed(SWEEP), withMatches([], NO_SEARCH, true), new Map()).heldBack).toBe(0);
});

test("unticking one of the newest lets no other run in", () => {
  expect(shown(SWEEP, withRun([], "run1999", false))).toEqual(SWEEP.slice(-20, -1));
});

test("the newest runs bring their train runs along", () => {
  expect(shown([...SWEEP, "run3/eval"], [])).toContain("run3");
});

test("rules grow with the clicks, not with the runs, and overruled ones go", () => {
  const odd = { text: "[13579]$", regex: true };
  let rules = withMatches([], NO_SEARCH, true);
  rules = withRun(withRun(rules, "run1", false), "run1", true);
  rules = withMatches(withMatches(rules, odd, true), odd, false);
  expect(rules.map(formatRule)).toEqual(["all", "hide-regex:[13579]$"]);
  expect(shown(SWEEP, rules)).toHaveLength(1000);
});

test("rules survive the URL, whatever a run is called", () => {
  const rules = withMatches(
    [...onlyRun("all"), ...withRun([], "a:b\nc", false)],
    { text: "x y", regex: false },
    true,
  );
  expect(rules.map(formatRule).map(parseRule)).toEqual(rules);
  expect(parseRule("paint:a")).toBeUndefined();
});
