import { expect, test } from "vitest";
import {
  FlawBit,
  type HealthReply,
  Soundness,
  stepGraphId,
  stepOfGraph,
  UNRECORDED_OP,
} from "../../../api/stepGraph";
import { chain, graphOf, groupOf, labelsOf, node, outlineOf } from "../../../testing/graphs";
import { colourByHealth } from "../colour/byHealth";
import { INKS } from "../colour/inks";
import { Outline } from "../outline/outline";
import { showingAlong, visibleRect } from "../surface/framing";
import { Health } from "./health";
import { viewOfPath } from "./path";
import { describeFlaws } from "./wording";

function healthOf(soundness: number[]): Health {
  const reply = {
    nodes: { soundness, tensor: [] },
    path: { nodes: [], edges: [] },
  } as unknown as HealthReply;
  return new Health(reply, { dump: "", allowance: null }, null);
}

test("a step's id holds any dump's name", () => {
  const step = { dump: "a:1/b\n.tgcapture", index: 12 };
  expect(stepOfGraph(stepGraphId(step))).toEqual(step);
  expect(stepOfGraph("graph:6:step:1")).toBeNull();
});

test("flaws are named together", () => {
  expect([1, 2, 4, 7, 8].map(describeFlaws)).toEqual(["NaN", "−Inf", "+Inf", "NaN, ±Inf", "Inf or NaN"]);
});

test("a closed scope shows the gravest of its nodes, in words and by a mark", () => {
  const graph = graphOf(chain(["a/x", "a/y", "b/in/x", "b/in/log", "b/y", "c/x", "c/y"], () => "Op"));
  graph.nodes.flaws = [0, 0, 0, FlawBit.negativeInfinity, FlawBit.nan, FlawBit.nan, 0];
  const outline = new Outline(graph, []);
  const { finite, origin, inherited, notMeasured } = Soundness;
  const health = healthOf([finite, finite, finite, origin, inherited, inherited, notMeasured]);
  const { paint, legend } = colourByHealth(health, outline, INKS.light);

  const scopes = ["a", "b", "c"].map((name) => paint(groupOf(outline, `scope:${name}`)));
  expect(scopes.map(({ caption, soundness }) => [caption, soundness])).toEqual([
    ["finite", undefined],
    ["1 origin", origin],
    ["1 inherited", inherited],
  ]);
  expect(paint(outline.itemOfNode(3)).caption).toBe("−Inf origin");
  expect(legend.entries.map(({ label }) => label)).toContain("inherited (2)");
});

test("a constant keeps its box if it is flawed, and an input that was not recorded gets none", () => {
  const graph = graphOf([
    node("one", "Const"),
    node("mask", "Const"),
    node("shape", UNRECORDED_OP),
    node("add", "Add", "one", "mask", "shape"),
  ]);
  graph.nodes.flaws = [0, FlawBit.negativeInfinity, 0, 0];
  expect(labelsOf(new Outline(graph, []).root.children)).toEqual(["mask", "add"]);
});

test("a long path is opened from its focus back to its origin, and only some way on", () => {
  const names = Array.from({ length: 80 }, (_, at) => `layer${at >> 1}/${at % 2 ? "b" : "a"}`);
  const outline = outlineOf(chain(names, (at) => `Op${at}`));
  const path = [...names.keys()].slice(4);
  const { groups, ops } = viewOfPath(outline, path, 6);
  expect(ops.slice(0, 4).map(({ name }) => name)).toEqual(["layer3/a", "layer2/b", "layer2/a", "layer3/b"]);
  expect(labelsOf(groups).sort()).toEqual(Array.from({ length: 12 }, (_, at) => `layer${at + 2}`).sort());
  expect(labelsOf(viewOfPath(outline, path, 0).groups)).toEqual(["layer0"]);
});

test("the camera takes in as much of a path as can be read", () => {
  const viewport = { width: 800, height: 600 };
  const [first, ...rest] = [0, 300, 600, 5000].map((y) => ({ x: 0, y, width: 100, height: 36 }));
  const seen = visibleRect(showingAlong(first, rest, viewport), viewport);
  expect(seen.y).toBeLessThan(0);
  expect(seen.y + seen.height).toBeGreaterThan(636);
  expect(seen.y + seen.height).toBeLessThan(1000);
});
