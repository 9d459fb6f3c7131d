import { expect, test } from "vitest";
import { numbered } from "../testing/samples";
import { findFamilies, MOST_VARIANTS } from "./families";

test.each([
  ["x/train", "x/validation"],
  [".", "eval"],
  ["train", "validation"],
  ["m", "m/eval_foo"],
  ["x/train", "x/test"],
  ["x_train", "x_val"],
  ["train/seed1", "eval/seed1"],
  ["Loss_Train", "Loss_Test"],
  ["test_lr/train", "test_lr/validation"],
  ["test_lr", "test_lr/eval"],
])("%s leads %s", (train, evaluation) => {
  const families = findFamilies([evaluation, "other/train", train]);
  expect(families.get(evaluation)).toEqual({ leader: train, variant: 1 });
  expect(families.get(train)).toEqual({ leader: train, variant: 0 });
});

test.each([
  ["a/train", "b/validation"],
  ["x", "x_interval"],
  ["test_a", "test_b"],
  ["lr_1", "lr.1"],
])("%s and %s are unrelated", (one, other) => {
  const families = findFamilies([one, other]);
  expect([families.get(one)?.leader, families.get(other)?.leader]).toEqual([one, other]);
});

test("a train run is preferred to the folder above it", () => {
  expect(findFamilies(["x", "x/train", "x/validation"]).get("x/validation")?.leader).toBe("x/train");
});

test("a family has no more members than can be told apart", () => {
  const families = findFamilies([".", ...numbered("test_", 30)]);
  const variants = [...families.values()]
    .filter(({ leader }) => leader === ".")
    .map(({ variant }) => variant);
  expect(new Set(variants).size).toBe(MOST_VARIANTS + 1);
  expect(variants).toHaveLength(MOST_VARIANTS + 1);
});
