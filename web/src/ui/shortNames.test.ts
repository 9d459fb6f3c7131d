import { expect, test } from "vitest";
import { NameShortener } from "./shortNames";

function shortened(names: string[], room: number): string[] {
  const shortener = new NameShortener(names);
  return names.map((name) => shortener.shorten(name, (text) => text.length <= room));
}

const SWEEP = ["0.1", "0.01"].flatMap((rate) =>
  [1, 2].map((seed) => `resnet50_lr${rate}_batch256_cosine/seed${seed}/version_0`),
);

test("names that fit are left whole", () => {
  expect(shortened(SWEEP, 60)).toEqual(SWEEP);
});

test("what names share is left out, and what differs is kept", () => {
  expect(shortened(SWEEP, 14)).toEqual([
    "…lr0.1…seed1…",
    "…lr0.1…seed2…",
    "…lr0.01…seed1…",
    "…lr0.01…seed2…",
  ]);
  expect(shortened(SWEEP, 24)[0]).toBe("…lr0.1…seed1/version_0");
});

test("an unrelated name does not keep the others from being shortened", () => {
  expect(shortened(["ddp", ...SWEEP], 21).slice(0, 2)).toEqual(["ddp", "resnet50_lr0.1…seed1…"]);
});

test("names stay distinct however little room there is", () => {
  expect(shortened(["cnn/lr=0.1/log", "cnn/lr=0.2/log"], 0)).toEqual(["…lr=0.1…", "…lr=0.2…"]);
  expect(shortened(["run101", "run102"], 3)).toEqual(["run101", "run102"]);
  expect(shortened(["experiment/model", "experiment/model/eval"], 0)).toEqual(["…model", "…eval"]);
  expect(shortened([`a${"x".repeat(40)}`, `b${"x".repeat(40)}`], 0)).toEqual([
    "axxxxxxxxxxx…",
    "bxxxxxxxxxxx…",
  ]);
});
