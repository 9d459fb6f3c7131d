import { expect, test } from "vitest";
import { lineOf } from "../../../testing/samples";
import { nameLines } from "./lineNames";

function names(...endings: string[]): string[] {
  return nameLines(
    endings.map((ending, writer) => ({ ...lineOf([1]), writer, file: `events.out.tfevents.${ending}` })),
  );
}

test("writers are named by what differs in their files' names", () => {
  expect(names("5.n1.lan.70.0", "6.n2.lan.71.0.v2")).toEqual(["a (n1.lan)", "a (n2.lan)"]);
  expect(names("5.n1.70.0", "6.n1.71.0")).toEqual(["a (pid 70)", "a (pid 71)"]);
  expect(names("5.n1.70.0", "5.n1.71.0", "5.n2.70.0")).toEqual([
    "a (n1, pid 70)",
    "a (n1, pid 71)",
    "a (n2, pid 70)",
  ]);
  const start = new Date(2024, 2, 5, 7, 8, 9).getTime() / 1000;
  expect(names(`${start}.n1`, `${start + 1}.n1`)).toEqual([
    "a (from Mar 5 07:08:09)",
    "a (from Mar 5 07:08:10)",
  ]);
});

test("writers whose files say nothing are numbered", () => {
  expect(names("5.n1.70.0", "5.n1.70.1")).toEqual(["a (writer 1)", "a (writer 2)"]);
  expect(names("5.n1.70.0", "renamed")).toEqual(["a (writer 1)", "a (writer 2)"]);
});

test("a run's only standing line has its name", () => {
  const lines = [lineOf([1]), { ...lineOf([1]), superseded: true }, lineOf([1], [0], "b")];
  expect(nameLines(lines)).toEqual(["a", "a (superseded)", "b"]);
});
