import { expect, test } from "vitest";
import { EMPTY_DRAFT, toCondition } from "./draft";

test("a condition has only what its test uses", () => {
  const typed = { ...EMPTY_DRAFT, among: "ops", below: "0" } as const;
  expect(toCondition(typed)).toEqual({ test: "non_finite", name: "", among: "ops" });
  expect(toCondition({ ...typed, test: "scalar" })).toEqual({
    test: "scalar",
    name: "",
    among: "results",
    below: 0,
  });
});

test("a bound that is missing or no number is refused", () => {
  expect(() => toCondition({ ...EMPTY_DRAFT, test: "max" })).toThrow("Give a bound");
  expect(() => toCondition({ ...EMPTY_DRAFT, test: "max", above: "1,5" })).toThrow('"1,5" is not');
});
