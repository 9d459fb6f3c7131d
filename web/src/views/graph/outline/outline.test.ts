import { expect, test } from "vitest";
import { graphOf, groupOf, inRole, labelsOf, node, outlineOf, Role, TRAINING } from "../../../testing/graphs";
import { findByText } from "./find";
import { interiorOf } from "./interior";
import { ancestorsOf, nodesOf } from "./item";
import { opennessOf } from "./openness";
import { Outline } from "./outline";
import { findSubject } from "./subject";

function arrowsIn(outline: Outline, key: string): string[] {
  const { main, ports, links } = interiorOf(outline, groupOf(outline, key));
  const ends = [...labelsOf(main), ...ports.map(({ label }) => `(${label})`)];
  return links.map(({ from, to }) => `${ends[from]} > ${ends[to]}`).sort();
}

test("plumbing steps aside with its edges, and the model reads from input to loss", () => {
  const outline = outlineOf(TRAINING);
  expect(arrowsIn(outline, "scope:")).toEqual(["hidden > logits", "logits > loss", "x > hidden"]);
  expect(labelsOf(interiorOf(outline, outline.root).asides)).toEqual(["Optimiser", "Saver", "Summaries"]);
  expect(labelsOf(interiorOf(outline, groupOf(outline, "scope:hidden")).asides)).toEqual(["Initialiser"]);
});

test("a kind of plumbing can be brought back among the model's ops", () => {
  const outline = outlineOf(TRAINING, ["Saver"]);
  expect(arrowsIn(outline, "scope:")).toEqual(expect.arrayContaining(["hidden > save", "logits > save"]));
  expect(labelsOf(interiorOf(outline, outline.root).asides)).toEqual(["Optimiser", "Summaries"]);
});

test("an open scope shows its neighbours in the model, and open plumbing shows what it takes", () => {
  const outline = outlineOf(TRAINING);
  expect(arrowsIn(outline, "scope:hidden")).toEqual([
    "(x) > MatMul",
    "MatMul > Relu",
    "Relu > (logits)",
    "kernel > MatMul",
  ]);
  expect(arrowsIn(outline, "saver:")).toEqual(["(hidden) > save", "(logits) > save"]);
});

test("many neighbours share one port", () => {
  const sources = ["a", "b", "c", "d", "e", "f"];
  const outline = outlineOf([
    ...sources.map((name) => node(name, "Placeholder")),
    node("sum/AddN", "AddN", ...sources),
    node("sum/Neg", "Neg", "sum/AddN"),
  ]);
  expect(arrowsIn(outline, "scope:sum")).toEqual(["(6 inputs) > AddN", "AddN > Neg"]);
});

test("a neighbour of very many boxes is named, and its links are left out", () => {
  const takers = [..."abcdefghijkl"].map((name) => node(`save/${name}`, "Assign", "restore"));
  const outline = outlineOf([node("restore", "Restore"), ...takers]);
  const { ports, links } = interiorOf(outline, groupOf(outline, "scope:save"));
  expect(ports).toMatchObject([{ kind: "hub", label: "restore → 12 boxes" }]);
  expect(ports[0].edges).toHaveLength(12);
  expect(links).toEqual([]);
});

test("a call's argument is drawn to its body, and not also to the call", () => {
  const graph = graphOf([
    node("x", "Placeholder"),
    node("call/x", "_Arg", "x"),
    node("call/tanh", "Tanh", "call/x"),
    node("call", "PartitionedCall", "x", "call/tanh"),
  ]);
  graph.nodes.scope[3] = graph.scopes.name.indexOf("call");
  const outline = new Outline(graph, []);
  const { main, links } = interiorOf(outline, groupOf(outline, "scope:call"));
  const fedFromOutside = links.filter(({ from }) => from >= main.length).map(({ to }) => main[to]);
  expect(labelsOf(fedFromOutside)).toEqual(["x"]);
});

test("an input that names no node is shown as missing", () => {
  expect(arrowsIn(outlineOf([node("a", "Neg", "ghost")]), "scope:")).toEqual(["(missing: ghost) > a"]);
});

test("every node counts once, though a constant has no box", () => {
  const outline = outlineOf(TRAINING);
  expect(nodesOf(outline.root).sort((a, b) => a - b)).toEqual([...TRAINING.keys()]);
  expect(outline.root.size).toBe(TRAINING.length);
  expect(findSubject(outline, null, "op:axis")?.item.name).toBe("loss");
});

test("a PyTorch module shows its weights and its work, by names that mean something", () => {
  const outline = outlineOf([
    node("Conv2d[stem]/5", "prim::Constant"),
    node("Conv2d[stem]/6", "prim::ListConstruct", "Conv2d[stem]/5", "Conv2d[stem]/5"),
    node("Conv2d[stem]/weight/weight.3", "prim::GetAttr", "Conv2d[stem]/weight/stem"),
    node("Conv2d[stem]/input.1", "aten::conv2d", "Conv2d[stem]/weight/weight.3", "Conv2d[stem]/6"),
    node("ReLU[act]/7", "aten::relu", "Conv2d[stem]/input.1"),
  ]);
  const stem = groupOf(outline, "scope:Conv2d[stem]");
  expect(labelsOf(outline.root.children)).toEqual(["Conv2d[stem]", "ReLU[act]"]);
  expect(labelsOf(stem.children)).toEqual(["weight", "conv2d"]);
  expect([0, 1].map((constant) => outline.itemOfNode(constant).label)).toEqual(["conv2d", "conv2d"]);
  expect(interiorOf(outline, stem).ports.map(({ kind }) => kind)).toEqual(["output"]);
});

test("a watched PyTorch model has its backward pass beside each module, and its optimiser at the top", () => {
  const outline = outlineOf([
    node("Linear[fc]/weight", "torch::Parameter"),
    node("Linear[fc]/linear", "torch::linear", "Linear[fc]/weight"),
    ...inRole(
      Role.optimiser,
      node("Linear[fc]/linear.backward", "autograd::MmBackward0", "Linear[fc]/linear"),
      node("optimizer/SGD", "optim::SGD"),
    ),
  ]);
  const linear = groupOf(outline, "scope:Linear[fc]");
  expect(labelsOf(outline.root.children)).toEqual(["Linear[fc]", "Optimiser"]);
  expect(labelsOf(linear.children)).toEqual(["weight", "linear", "Backward"]);
  expect(linear.hasWeights).toBe(true);
});

test("a scope of one op is just that op", () => {
  const outline = outlineOf([node("a/b/Neg", "Neg"), node("c", "Exp", "a/b/Neg")]);
  expect(arrowsIn(outline, "scope:")).toEqual(["a/b/Neg > c"]);
});

test("scopes nested without end are cut off, and keep their ops", () => {
  const names = Array.from({ length: 2000 }, (_, depth) => `${"s/".repeat(depth)}op`);
  const outline = outlineOf(names.map((name) => node(name, "Neg")));
  expect(outline.root.size).toBe(2000);
  expect(ancestorsOf(outline.itemOfNode(1999)).length).toBeLessThan(60);
});

test("a scope that wraps the whole model opens by itself, unless it was closed", () => {
  const outline = outlineOf([
    node("input", "IO"),
    node("Net/a", "Conv", "input"),
    node("Net/b", "Relu", "Net/a"),
    node("Net/c", "Linear", "Net/b"),
    node("output", "IO", "Net/c"),
  ]);
  const net = groupOf(outline, "scope:Net");
  expect(opennessOf([], [])(net)).toBe(true);
  expect(opennessOf([], ["scope:Net"])(net)).toBe(false);
  expect(opennessOf([], [])(groupOf(outlineOf(TRAINING), "scope:hidden"))).toBe(false);
});

test("a key finds its box in scopes that were never opened", () => {
  const ops = [0, 1, 2, 3].map((index) => node(`a/b/neg_${index}`, "Neg", "a/x"));
  const samples = [node("a/x", "Placeholder"), ...ops, ...inRole(Role.saver, node("a/b/save", "Save"))];
  const labelAt = (key: string) => outlineOf(samples).group(key)?.label;
  expect(["scope:a/b", "stack:op:a/b/neg_0", "saver:a/b"].map(labelAt)).toEqual(["b", "neg_[0–3]", "Saver"]);
  expect(["op:a/x", "stack:op:a/x", "optimiser:a/b", "a"].filter(labelAt)).toEqual([]);
});

test("a stale key selects nothing", () => {
  const outline = outlineOf(TRAINING);
  expect(findSubject(outline, null, "op:gone")).toBeNull();
  expect(findSubject(outline, null, "scope:loss")).toBeNull();
});

test("search finds names and op types: the very name first, and the model before its plumbing", () => {
  const outline = outlineOf(TRAINING);
  const found = (text: string) => findByText(outline, text, 3).best.map(({ key }) => key);
  expect(found("hidden")).toEqual(["scope:hidden", "op:hidden/Relu", "op:hidden/kernel"]);
  expect(found("matmul")).toEqual(["op:hidden/MatMul", "op:logits/MatMul", "op:train/gradient"]);
  expect(found("logits variable")).toEqual(["op:logits/kernel"]);
  expect(findByText(outline, "hidden", 1).total).toBe(5);
});
