import { expect, test } from "vitest";
import { labelsOf, node, outlineOf } from "../../../testing/graphs";
import { findSubject } from "../outline/subject";
import { emphasisOf } from "./emphasis";

const outline = outlineOf([
  node("before", "A"),
  node("middle", "B", "before"),
  node("after", "C", "middle", "before"),
  node("beside", "D", "before"),
]);
const subject = findSubject(outline, null, "op:middle");

test.each([
  [[], []],
  [["inputs"], ["after", "beside"]],
  [["outputs"], ["before", "beside"]],
  [["inputs", "outputs"], ["beside"]],
] as const)("tracing %j fades %j", (directions, faded) => {
  const { fadesItem } = emphasisOf(outline.graph, subject, directions);
  expect(labelsOf(outline.root.children.filter(fadesItem))).toEqual(faded);
});

test("an edge that passes the selection by is not traced", () => {
  const { fadesEdges } = emphasisOf(outline.graph, subject, ["inputs", "outputs"]);
  const [fromMiddle, fromBefore] = outline.graph.inputs.list(2);
  expect([fadesEdges([fromMiddle]), fadesEdges([fromBefore])]).toEqual([false, true]);
});
