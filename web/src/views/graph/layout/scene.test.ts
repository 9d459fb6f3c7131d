import { expect, test } from "vitest";
import { groupOf, node, outlineOf, sceneOf, TRAINING } from "../../../testing/graphs";
import { describeEdges } from "./captions";
import { contains } from "./geometry";
import { boxShowing, type Scene, type SceneBox } from "./scene";
import { HEADER_HEIGHT } from "./sizes";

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

test("an open scope holds its children, and pushes the rest away", async () => {
  const scene = await sceneOf(outlineOf(TRAINING), ["scope:hidden"]);
  const hidden = boxNamed(scene, "hidden");
  const inside = scene.boxes.filter((box) => box !== hidden && contains(hidden, box));
  expect(inside.map(({ item }) => item.label)).toEqual(["kernel", "MatMul", "Relu", "Initialiser"]);
  expect(boxNamed(scene, "logits").y).toBeGreaterThan(hidden.y + hidden.height);
});

test("a lone edge runs on through an open box's borders, with one head and one label", async () => {
  const scene = await sceneOf(outlineOf(TRAINING), ["scope:hidden"]);
  const hidden = boxNamed(scene, "hidden");
  const piecesFrom = (name: string) => {
    const { graph } = scene.outline;
    const [edge] = graph.outputs.list(graph.nodes.name.indexOf(name));
    return scene.edges.filter(({ edges }) => edges.includes(edge)).sort((a, b) => a.bounds.y - b.bounds.y);
  };
  expect(scene.ports).toEqual([]);

  const [outside, inside] = piecesFrom("x");
  expect(outside).toMatchObject({ hasTail: true, hasHead: false, hasLabel: true });
  expect(inside).toMatchObject({ hasTail: false, hasHead: true, hasLabel: false });
  expect(inside.points[0]).toEqual({ x: outside.points.at(-1)?.x, y: hidden.y + HEADER_HEIGHT });
  expect(inside.points[0].y).toBeLessThan(boxNamed(scene, "hidden/kernel").y);

  const [leaving, onwards] = piecesFrom("hidden/Relu");
  expect(leaving.points.at(-1)?.x).toBe(onwards.points[0].x);
  expect(leaving.points.at(-1)?.y).toBeCloseTo(onwards.points[0].y);
});

test("where several edges enter an open box, ports name their far ends", async () => {
  const outline = outlineOf([
    node("a", "Placeholder"),
    node("b", "Placeholder"),
    node("sum/add", "Add", "a", "b"),
    node("sum/relu", "Relu", "sum/add"),
  ]);
  const scene = await sceneOf(outline, ["scope:sum"]);
  expect(scene.ports.map(({ label }) => label)).toEqual(["a", "b"]);
  expect(boxNamed(scene, "a").x).toBeLessThan(boxNamed(scene, "b").x);
  expect(scene.ports.filter((port) => contains(boxNamed(scene, "sum"), port))).toHaveLength(2);
});

test("a loop reads from its head, and only the edge to the next round points up", async () => {
  const scene = await sceneOf(
    outlineOf([
      node("condition", "LoopCond"),
      node("switch", "Switch", "merge", "condition"),
      node("next", "NextIteration", "switch"),
      node("merge", "Merge", "enter", "next"),
      node("enter", "Enter"),
    ]),
  );
  const { nodes, edges } = scene.outline.graph;
  const upwards = scene.edges.filter(({ points }) => points[points.length - 1].y < points[0].y);
  expect(upwards.map(({ edges: [edge] }) => nodes.name[edges.from[edge]])).toEqual(["next"]);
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
