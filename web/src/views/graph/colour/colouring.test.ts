import { expect, test } from "vitest";
import { Source, Status } from "../../../api/graph";
import { chain, exhibitOf, factsOf, groupOf, outlineOf, TRAINING } from "../../../testing/graphs";
import type { Facts } from "../data/facts";
import type { ColourMode } from "../settings";
import { colouringOf } from "./colouring";
import { Hue, hue, INKS, mix } from "./inks";

const inks = INKS.light;
const outline = outlineOf(TRAINING);
const { graph } = outline;
const [hidden, logits] = ["scope:hidden", "scope:logits"].map((key) => groupOf(outline, key));
const op = (name: string) => outline.itemOfNode(graph.nodes.name.indexOf(name));

async function colour(mode: ColourMode, facts: Facts, baseline: Facts | null = null) {
  return colouringOf(mode, await exhibitOf(outline, facts, baseline), inks);
}

test("colours mix by channel", () => {
  expect(mix("#000000", "#ff8010", 0.5)).toBe("#804008");
});

test("blocks that are built alike share a colour", async () => {
  const ops = ["MatMul", "Relu", "MatMul", "Relu", "MatMul", "Tanh"];
  const layers = outlineOf(chain(["a/x", "a/y", "b/x", "b/y", "c/x", "c/y"], (index) => ops[index]));
  const { paint, legend } = colouringOf("structure", await exhibitOf(layers), inks);
  const [a, b, c] = ["a", "b", "c"].map((name) => paint(groupOf(layers, `scope:${name}`)));
  expect(a).toEqual(b);
  expect(a).not.toEqual(c);
  expect(legend.entries[0].paint).toEqual(a);
});

test("the legend of the structure lists only what is in the picture", async () => {
  const { paint, legend } = colouringOf("structure", await exhibitOf(outline), inks);
  expect(legend.entries.map(({ label }) => label)).toEqual(["Has weights", "Set aside"]);
  expect(paint(hidden)).toEqual(legend.entries[0].paint);
});

test("a few known nodes do not colour a whole scope", async () => {
  const { paint } = await colour("device", factsOf(graph, { "hidden/Relu": {} }));
  expect(paint(hidden).caption).toBe("1 on CPU:0");
  expect(paint(hidden).fill).not.toBe(paint(op("hidden/Relu")).fill);
});

test("a request is never painted or worded as a fact", async () => {
  const facts = factsOf(graph, { x: { device: 1 }, loss: { device: 1, source: Source.requested } });
  const { paint, legend } = await colour("device", facts);
  expect(paint(op("x")).caption).toBe("GPU:0");
  expect(paint(op("x")).fill).not.toBe(inks.surface);
  expect(paint(op("loss"))).toMatchObject({ caption: "asks for GPU:0", fill: inks.surface, isDashed: true });
  expect(legend.entries.map(({ label }) => label)).toEqual(["CPU:0", "GPU:0", "Asks for GPU:0", "Unknown"]);
});

test("a scope on several devices shows the share of each, and of the unknown", async () => {
  const facts = factsOf(graph, {
    "hidden/kernel": {},
    "hidden/MatMul": { device: 1 },
    "hidden/Relu": { device: 1 },
  });
  const { caption, bands } = (await colour("device", facts)).paint(hidden);
  expect(caption).toBe("2 devices");
  expect(bands?.map(({ weight }) => weight)).toEqual([1, 2, 1]);
});

test("a scope's time is that of its ops and of those added to it, on a scale up to the costliest box", async () => {
  const added = { name: "hidden/fused", op: "Fused", device: 0, micros: 1000, bytes: 0, count: 1 };
  const facts = factsOf(
    graph,
    { "hidden/MatMul": { micros: 2000 }, "hidden/Relu": { micros: 1000 }, "logits/MatMul": { micros: 1000 } },
    { added_ops: [{ ...added, scope: graph.scopes.name.indexOf("hidden") }] },
  );
  const { paint, legend } = await colour("time", facts);
  expect(paint(hidden)).toMatchObject({ caption: "4 ms", fill: legend.ramp?.colours.at(-1) });
  expect(legend.ramp?.ticks).toEqual(["0 µs", "1 ms", "4 ms"]);
  // The scale goes by the square root, so a quarter of the cost is its middle.
  expect(paint(logits).stroke).toBe(mix(inks.line, hue(Hue.vermilion, inks), 0.5));
  expect(paint(op("x")).fill).toBe(inks.surface);
});

test("a trace without memory says so", async () => {
  const { legend } = await colour("memory", factsOf(graph, { x: { micros: 5 } }));
  expect(legend).toEqual({ title: "Memory", entries: [], note: "The trace records none." });
});

test("a difference is warm where the step got slower, and cool where it got faster", async () => {
  const now = factsOf(graph, { "hidden/Relu": { micros: 50 }, x: { micros: 7 } });
  const before = factsOf(graph, { "hidden/Relu": { micros: 20 }, loss: { micros: 30 }, x: { micros: 7 } });
  const { paint, legend } = await colour("time", now, before);
  expect(paint(hidden)).toMatchObject({ caption: "+30 µs", stroke: hue(Hue.vermilion, inks) });
  expect(paint(op("loss"))).toMatchObject({ caption: "−30 µs", stroke: hue(Hue.blue, inks) });
  expect(paint(op("x")).fill).toBe(inks.surface);
  expect(legend.ramp?.ticks).toEqual(["−30 µs", "±0", "+30 µs"]);
});

test("a scope in which anything ran does not look unused, and an optimised op says how", async () => {
  const note = {
    node: op("hidden/MatMul").node,
    rewrite: "fused",
    by: "hidden/Relu",
    ran_as: "",
    shapes: [],
  };
  const outcomes = { "hidden/Relu": {}, "hidden/MatMul": { status: Status.optimised } };
  const { paint, legend } = await colour("status", factsOf(graph, outcomes, { notes: [note] }));
  expect(paint(hidden)).toMatchObject({ caption: "1 ran", fill: paint(op("hidden/Relu")).fill });
  expect(paint(op("hidden/MatMul")).caption).toBe("fused");
  expect(paint(logits)).toMatchObject({ caption: "not run", isDashed: true });
  expect(legend.entries.map(({ label }) => label)).toEqual([
    "ran (1)",
    "optimised (1)",
    "unrecorded (0)",
    "not run (11)",
  ]);
});

test.each(["time", "memory", "status"] as const)("without a trace, %s says why it is blank", async (mode) => {
  const untraced = Object.fromEntries(graph.nodes.name.map((name) => [name, { status: Status.untraced }]));
  const { legend } = await colour(mode, factsOf(graph, untraced));
  expect(legend.note).toBe("No step of this graph was traced.");
});
