import { expect, test } from "vitest";
import { groupOf, outlineOf, sceneOf, TRAINING } from "../../../testing/graphs";
import { describeEdges } from "./captions";
import { contains } from "./geometry";
import { boxShowing, type Scene, type SceneBox } from "./scene";

function boxNamed(scene: Scene, name: string): SceneBox {
  const box = scene.boxes.find(({ item }) => item.name === name);
  if (!box) throw new Error(`No box is named ${name}.`);
  return box;
}

test("the model runs from top to bottom, with the plumbing at its right", async () => {
  const scene = await sceneOf(outlineOf(TRAINING));
  const model = ["x", "hidden", "logits", "loss"].map((name) => boxNamed(scene, name));
  expect(model.toSorted((a, b) => a.y - b.y)).toEqual(model);
  const rightEdge = Math.max(...model.map(({ x, width }) => x + width));
  expect(boxNamed(scene, "Optimiser").x).toBeGreaterThan(rightEdge);
});

test("an open scope holds its children and its ports, and pushes the rest away", async () => {
  const scene = await sceneOf(outlineOf(TRAINING), ["scope:hidden"]);
  const hidden = boxNamed(scene, "hidden");
  const inside = scene.boxes.filter((box) => box !== hidden && contains(hidden, box));
  expect(inside.map(({ item }) => item.label)).toEqual(["kernel", "MatMul", "Relu", "Initialiser"]);
  expect(scene.ports.filter((port) => contains(hidden, port)).map(({ label }) => label)).toEqual([
    "x",
    "logits",
  ]);
  expect(boxNamed(scene, "logits").y).toBeGreaterThan(hidden.y + hidden.height);
});

test("an op in a closed scope is shown by that scope", async () => {
  const outline = outlineOf(TRAINING);
  const [kernel] = groupOf(outline, "scope:hidden").children;
  expect(boxShowing(await sceneOf(outline), kernel)?.item.name).toBe("hidden");
});

test("an edge is labelled with its shape, and a bundle with its number of tensors", () => {
  const { graph } = outlineOf(TRAINING);
  const intoMatMul = graph.inputs.list(graph.nodes.name.indexOf("hidden/MatMul"));
  expect(describeEdges(graph, intoMatMul.slice(0, 1), null)).toBe("?×4");
  expect(describeEdges(graph, intoMatMul, null)).toBe("2 tensors");
});
