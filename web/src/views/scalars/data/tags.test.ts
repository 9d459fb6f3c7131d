import { expect, test } from "vitest";
import type { Catalog } from "../../../api/catalog";
import { runsNamed } from "../../../testing/samples";
import { runsWithTag, tagsOfRuns } from "./tags";

const runs = runsNamed(["r0", "r1", "r2"]).map((run) => ({ ...run, tag_set: run.id }));
const catalog = { runs, tags: ["a", "b", "c"], tag_sets: [[0, 2], [1, 2], []] } as Catalog;

test("lists only the tags of the given runs", () => {
  expect(tagsOfRuns(catalog, [runs[0], runs[2]])).toEqual(["a", "c"]);
});

test("finds the runs that have a tag", () => {
  const names = (tag: string) => runsWithTag(catalog, runs, tag).map((run) => run.name);
  expect(["a", "b", "c", "unknown"].map(names)).toEqual([["r0"], ["r1"], ["r0", "r1"], []]);
});
