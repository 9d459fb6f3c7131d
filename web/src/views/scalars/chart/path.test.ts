import { expect, test } from "vitest";
import { lineOf, sceneOf } from "../../../testing/samples";
import { traceLine } from "./path";

/** Takes steps and values for pixels, in a box from 0 to 100. */
function traced(values: number[], steps: number[]): string {
  const line = lineOf(values, steps);
  const style = { colour: "#000000", dash: [], marker: null };
  const commands: string[] = [];
  const command = (letter: string) => (x: number, y: number) =>
    commands.push(`${letter}${Math.round(x)},${Math.round(y)}`);
  const placed = {
    line,
    name: "",
    style,
    xPx: line.x,
    rawPx: line.values,
    smoothedPx: line.values,
    spikes: [],
    side: "left" as const,
    yScale: sceneOf([line]).yScale,
  };
  traceLine({ moveTo: command("M"), lineTo: command("L") }, placed, line.values, {
    left: 0,
    top: 0,
    right: 100,
    bottom: 100,
  });
  return commands.join(" ");
}

test("lifts the pen at a backward step and at NaN", () => {
  expect(traced([1, 2, 3, 4], [10, 20, 5, 15])).toBe("M10,1 L20,2 M5,3 L15,4");
  expect(traced([1, 2, Number.NaN, 4, 5], [1, 2, 3, 4, 5])).toBe("M1,1 L2,2 M4,4 L5,5");
});

test("cuts a far excursion at the box, on both of its sides", () => {
  expect(traced([50, -1e17, 50], [10, 20, 30])).toBe("M10,50 L10,0 M30,50 L30,0");
});

test("keeps the slope of a segment that crosses the box, and drops one that misses it", () => {
  expect(traced([-50, 100], [-100, 200])).toBe("M0,0 L100,50");
  expect(traced([200, 200], [0, 100])).toBe("");
});

test("goes on without a gap once it is back in the box", () => {
  expect(traced([50, 60, 140, 60, 50, 40], [10, 20, 30, 40, 50, 60])).toBe(
    "M10,50 L20,60 M20,60 L25,100 M40,60 L35,100 M40,60 L50,50 L60,40",
  );
});
