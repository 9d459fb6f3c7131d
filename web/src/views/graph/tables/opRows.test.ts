import { expect, test } from "vitest";
import { Source } from "../../../api/graph";
import { factsOf, groupOf, outlineOf, TRAINING } from "../../../testing/graphs";
import { Tallies } from "../outline/tally";
import { opRowsOf } from "./opRows";

const outline = outlineOf(TRAINING);
const { graph, root } = outline;
const hidden = groupOf(outline, "scope:hidden");

function addedTo(scope: string, name: string, micros: number, device = 0) {
  return { name, op: "Fused", scope: graph.scopes.name.indexOf(scope), device, micros, bytes: 0, count: 1 };
}

test("a scope's rows are its ops and those added to it, and add up to its total", () => {
  const added = [
    addedTo("hidden", "extra", 4),
    addedTo("hidden", "extra", 2, 1),
    addedTo("logits", "other", 9),
  ];
  const facts = factsOf(graph, { "hidden/MatMul": { micros: 10 }, x: { micros: 1 } }, { added_ops: added });
  const rows = opRowsOf(outline, hidden, facts, null);
  expect(rows.map(({ name, cost }) => [name, cost?.micros])).toEqual([
    ["hidden/kernel", undefined],
    ["hidden/MatMul", 10],
    ["hidden/Relu", undefined],
    ["hidden/Assign", undefined],
    ["extra", 6],
  ]);
  expect(rows.at(-1)).toMatchObject({ device: "CPU:0, GPU:0", count: 2, status: "ran (added)" });
  expect(new Tallies(outline, facts).of(hidden).micros).toBe(16);
});

test("a difference covers the ops that ran in either step", () => {
  const now = factsOf(graph, { x: { micros: 5, bytes: 8 }, loss: { micros: 3 } });
  const before = factsOf(
    graph,
    { x: { micros: 7 }, save: { micros: 4 } },
    { added_ops: [addedTo("", "gone", 1)] },
  );
  const changed = opRowsOf(outline, root, now, before).filter(({ change }) => change);
  expect(changed.map(({ name, change }) => [name, change?.micros, change?.bytes])).toEqual([
    ["x", -2, 8],
    ["loss", 3, 0],
    ["save", -4, 0],
    ["gone", -1, 0],
  ]);
});

test("a row words a request as a request", () => {
  const facts = factsOf(graph, { x: { device: 1, source: Source.requested } });
  expect(opRowsOf(outline, root, facts, null)[0]).toMatchObject({
    device: "asks for GPU:0",
    source: "requested",
  });
});
