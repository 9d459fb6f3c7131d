import { expect, test } from "vitest";
import { matcher, searchProblem } from "./search";

const NAMES = ["LR0.1/train", "lr001/train", "lr0.1/eval"];

test("plain text wants every word, literally, in any case", () => {
  expect(NAMES.filter(matcher({ text: "train lr0.1", regex: false }))).toEqual(["LR0.1/train"]);
});

test("a regex matches anywhere in the name", () => {
  expect(NAMES.filter(matcher({ text: "0.1/t", regex: true }))).toEqual(["LR0.1/train", "lr001/train"]);
});

test("a bad regex is explained, and hides nothing", () => {
  expect(searchProblem({ text: "(lr", regex: true })).toBe("Not a valid regex: Unterminated group");
  expect(searchProblem({ text: "(lr", regex: false })).toBeNull();
  expect(NAMES.filter(matcher({ text: "(lr", regex: true }))).toEqual(NAMES);
});
