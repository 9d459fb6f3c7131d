import { expect, test } from "vitest";
import { binSteps } from "./stepBins";

test("one bad step among thousands marks its bin, and is where a press goes", () => {
  const steps = Array.from({ length: 5000 }, (_, index) => {
    const bad = index === 1234 || index === 4999 ? 1 : 0;
    return { index, number: index, label: "", wall_time: 0, begin: index, end: index + 1, bad };
  });
  const bins = binSteps(steps, 100, 1234);
  expect(bins).toHaveLength(100);
  expect(bins.filter(({ blame }) => blame !== "none")).toEqual([
    { begin: 1200, end: 1250, blame: "origin", first: 1234 },
    { begin: 4950, end: 5000, blame: "inherited", first: 4999 },
  ]);
});
