import { expect, test } from "vitest";
import { chain, labelsOf, node, outlineOf } from "../../../testing/graphs";
import { numbered } from "../../../testing/samples";
import { MOST_CHILDREN } from "./fold";
import { nodesOf } from "./item";

/** A chain of scopes that each hold two ops. */
function blocks(names: readonly string[], activationOf = (_block: number) => "Relu") {
  const ops = names.flatMap((name) => [`${name}/MatMul`, `${name}/activation`]);
  return chain(ops, (index) => (index % 2 === 0 ? "MatMul" : activationOf(Math.floor(index / 2))));
}

const topOf = (nodes: Parameters<typeof outlineOf>[0]) => labelsOf(outlineOf(nodes).root.children).sort();

test("blocks that follow one another fold into a stack, in the order of their numbers", () => {
  const [stack, ...others] = outlineOf(blocks(numbered("block_", 12))).root.children;
  expect(others).toEqual([]);
  expect(stack).toMatchObject({ kind: "stack", label: "block_[0–11]", repeats: 12, size: 24 });
  expect(labelsOf(stack.children)).toEqual(numbered("block_", 12));
});

test("the first of a series may lack its number, and PyTorch's is in brackets", () => {
  expect(topOf(blocks(["dense", "dense_1", "dense_2", "dense_3"]))).toEqual(["dense_[0–3]"]);
  expect(topOf(blocks(["Block[0]", "Block[1]", "Block[2]", "Block[3]"]))).toEqual(["Block[0–3]"]);
});

test("three blocks are too few to fold", () => {
  expect(topOf(blocks(numbered("b", 3)))).toEqual(["b0", "b1", "b2"]);
});

test("a block that is built differently stays out, and cuts the series", () => {
  const nodes = blocks(numbered("b", 9), (block) => (block === 4 ? "Tanh" : "Relu"));
  expect(topOf(nodes)).toEqual(["b4", "b[0–3]", "b[5–8]"]);
});

test("blocks side by side fold", () => {
  const heads = numbered("head_", 4).map((name) => node(name, "MatMul", "x"));
  expect(topOf([node("x", "Placeholder"), ...heads])).toEqual(["head_[0–3]", "x"]);
});

test("blocks that alternate with others do not fold, since that would draw a cycle", () => {
  const names = numbered("", 4).flatMap((number) => [`conv_${number}`, `pool_${number}`]);
  expect(topOf(chain(names, (index) => (index % 2 === 0 ? "Conv2D" : "MaxPool")))).toEqual(names.toSorted());
});

test("a flat chain of 50,000 ops is cut into parts that keep its order", () => {
  const outline = outlineOf(chain(numbered("n", 50_000), (index) => ["Tanh", "Neg", "Exp"][index % 3]));
  const parts = outline.root.children;
  const widest = Math.max(parts.length, ...parts.map(({ children }) => children.length));
  expect(widest).toBeLessThanOrEqual(MOST_CHILDREN);
  expect(parts.flatMap(nodesOf).every((found, at) => found === at)).toBe(true);
  expect(outline.root.size).toBe(50_000);
});
