import { expect, test } from "vitest";
import { NO_SEARCH } from "../../../state/search";
import { numbered } from "../../../testing/samples";
import { anchoredScroll, layOut, type Row } from "./layout";
import { findSections } from "./sections";

function rowsOf(tags: string[], pinned: string[] = [], collapsed: string[] = []): Row[] {
  return layOut(findSections(tags, pinned, NO_SEARCH), ({ title }) => collapsed.includes(title), 3, 100);
}

function picture(rows: Row[]): string[] {
  return rows.map(({ headings, cards }) =>
    [
      ...headings.map(({ section, column, span }) => `[${section.title} ${column}+${span}]`),
      ...cards.map(({ tag, column }) => `${tag}@${column}`),
    ].join(" "),
  );
}

test("small groups share a row, and a large one wraps", () => {
  expect(picture(rowsOf(["a/1", "b/1", ...numbered("c/", 4), "d/1", "loss"]))).toEqual([
    "[Top level 0+1] [a 1+1] [b 2+1]",
    "loss@0 a/1@1 b/1@2",
    "[c 0+3]",
    "c/0@0 c/1@1 c/2@2",
    "c/3@0",
    "[d 0+3]",
    "d/1@0",
  ]);
});

test("a collapsed group keeps its place, and a row of them takes no room for cards", () => {
  expect(picture(rowsOf(["a/1", "b/1"], [], ["a"]))).toEqual(["[a 0+1] [b 1+2]", "b/1@1"]);
  expect(picture(rowsOf(["a/1", "b/1"], [], ["a", "b"]))).toEqual(["[a 0+1] [b 1+2]"]);
});

test("pins come first, alone, and a pin whose tag is gone is left out", () => {
  expect(picture(rowsOf(["a/1"], ["gone", "a/1"]))).toEqual(["[Pinned 0+3]", "a/1@0", "[a 0+3]", "a/1@0"]);
});

test("a search gathers its matches from all groups", () => {
  const sections = findSections(["a/loss", "a/lr", "b/loss"], [], { text: "loss", regex: false });
  expect(sections.map(({ tags }) => tags)).toEqual([["a/loss", "b/loss"]]);
});

test("pinning a card leaves the view where it was", () => {
  const tags = numbered("a/", 30);
  const before = rowsOf(tags);
  const after = rowsOf(tags, ["a/20"]);
  expect(anchoredScroll(before, after, before[5].top + 7)).toBe(after[7].top + 7);
  expect(anchoredScroll(before, after, 0)).toBe(0);
});
