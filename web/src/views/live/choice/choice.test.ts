import { expect, test } from "vitest";
import type { Source, TensorEntry, Worker } from "../../../api/live";
import { labelWorkers } from "../../../state/workers";
import { arrangeCards, chooseWorkers } from "./cards";
import { isTicked, only, withRule } from "./rules";
import { growTree, listRows } from "./tree";

const NAMES = ["w/net.fc.weight", "w/net.fc.bias", "w/net.fc", "w/net.out.bias", "picture"];

function workerOf(run: string, state: Worker["state"], worker = "host"): Worker {
  return {
    run,
    worker,
    state,
    step: "1",
    session: "s",
    catalog_revision: 1,
    host: "h",
    pid: 1,
    cannot_watch: null,
  };
}

test("the tree splits at slashes and dots, and joins groups of one", () => {
  const rows = listRows(growTree(NAMES), () => true).map(
    ({ branch, depth }) => " ".repeat(depth) + branch.label,
  );
  expect(rows).toEqual(["w/net", " fc", "  weight", "  bias", " fc", " out.bias", "picture"]);
});

test("odd names are all in the tree", () => {
  const names = ["a/", "a/b", "a//c", "/", ".", ""];
  const leaves = listRows(growTree(names), () => true).filter(({ branch }) => branch.children.length === 0);
  expect(leaves.map(({ branch }) => branch.path)).toEqual(names);
});

test("a rule covers a group or one tensor, and undoing it leaves none", () => {
  const ticked = (rules: ReturnType<typeof only>) => NAMES.filter((name) => isTicked(rules, name));
  expect(ticked(only("w/net.fc"))).toEqual(["w/net.fc"]);
  expect(ticked(only("w/net.fc."))).toEqual(NAMES.slice(0, 2));
  const rules = withRule(withRule([], { path: "w/", shown: false }), { path: "w/net.fc", shown: true });
  expect(ticked(rules)).toEqual(["w/net.fc", "picture"]);
  expect(withRule(rules, { path: "w/", shown: true })).toEqual([]);
});

test("finished workers do not crowd out one that trains", () => {
  const workers = [..."abcdefgh"].map((run) => workerOf(run, run === "h" ? "running" : "finished"));
  const runs = (watched: [string, boolean][]) =>
    chooseWorkers(workers, new Map(watched))
      .map(({ run }) => run)
      .join("");
  expect(runs([])).toBe("abcdeh");
  expect(
    runs([
      ["g/host", true],
      ["h/host", false],
    ]),
  ).toBe("abcdefg");
});

test("a worker is named only where its run is not enough", () => {
  const workers = [workerOf("a", "running"), workerOf("b", "running", "0"), workerOf("b", "running", "1")];
  expect([...labelWorkers(workers).values()]).toEqual(["a", "b/0", "b/1"]);
});

test("workers that share a tensor stand side by side", () => {
  const entry = (name: string, source: Source): TensorEntry => ({
    name,
    source,
    shape: null,
    dtype: null,
    layout: null,
  });
  const model = [entry("g", "gradients"), entry("z", "variables"), entry("y", "variables")];
  const cards = arrangeCards([
    ["1", model],
    ["2", [...model, entry("f", "frames")]],
  ]);
  expect(cards.map(({ tensor, workerKey }) => tensor.name + workerKey).join(" ")).toBe(
    "f2 z1 z2 y1 y2 g1 g2",
  );
});
