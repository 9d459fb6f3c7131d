import { expect, test } from "vitest";
import { NO_SEARCH } from "../../../state/search";
import { numbered } from "../../../testing/samples";
import type { CardEntry } from "../data/cards";
import { cardId, type DashboardKind } from "../kinds";
import { anchoredScroll, layOut, type Row, rowsInSight } from "./layout";
import { findSections, pinnedCards } from "./sections";

function cardOf(tag: string, kind: DashboardKind = "scalars"): CardEntry {
  return { id: cardId(kind, tag), kind, tag, description: "" };
}

function rowsOf(tags: (string | CardEntry)[], pinned: string[] = [], collapsed: string[] = []): Row[] {
  const cards = tags.map((each) => (typeof each === "string" ? cardOf(each) : each));
  return layOut(
    findSections(cards, pinnedCards(cards, pinned), NO_SEARCH),
    ({ title }) => collapsed.includes(title),
    3,
    100,
  );
}

function picture(rows: Row[]): string[] {
  return rows.map(({ headings, cards }) =>
    [
      ...headings.map(({ section, column, span }) => `[${section.title} ${column}+${span}]`),
      ...cards.map(({ card, column }) => `${card.id}@${column}`),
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
  const sections = findSections(
    ["a/loss", "a/lr", "b/loss"].map((tag) => cardOf(tag)),
    [],
    { text: "loss", regex: false },
  );
  expect(sections.map(({ cards }) => cards.map(({ tag }) => tag))).toEqual([["a/loss", "b/loss"]]);
});

test("kinds share a group, and groups with scalars come first", () => {
  expect(
    picture(rowsOf(["b/x", cardOf("a/x", "text"), cardOf("b/x", "images"), cardOf("x", "audio")])),
  ).toEqual(["[b 0+2] [Top level 2+1]", "b/x@0 images::b/x@1 audio::x@2", "[a 0+3]", "text::a/x@0"]);
});

test("a wide card that does not fit begins the next row", () => {
  const rows = rowsOf(["a", "b", cardOf("", "hparams")], ["a", "b", "hparams::"]);
  expect(picture(rows).slice(1, 3)).toEqual(["a@0 b@1", "hparams::@0"]);
});

test("a scalar tag cannot pass for a card of another kind", () => {
  expect(cardId("scalars", "images::x")).not.toBe(cardId("images", "x"));
  expect(cardId("scalars", "ns::x")).toBe("ns::x");
});

test("pinning a card leaves the view where it was", () => {
  const tags = numbered("a/", 30);
  const before = rowsOf(tags);
  const after = rowsOf(tags, ["a/20"]);
  expect(anchoredScroll(before, after, before[5].top + 7)).toBe(after[7].top + 7);
  expect(anchoredScroll(before, after, 0)).toBe(0);
});

test("the rows in sight are those that the pane touches, even just after rows have gone", () => {
  // A heading of 26 pixels, and then ten rows of 100.
  const rows = rowsOf(numbered("a/", 30));
  expect(rowsInSight(rows, 0, 226)).toEqual({ start: 0, end: 3 });
  expect(rowsInSight(rows, 126, 201)).toEqual({ start: 2, end: 5 });
  expect(rowsInSight(rows, 5000, 200)).toEqual({ start: 9, end: 11 });
  expect(rowsInSight([], 5000, 200)).toEqual({ start: 0, end: 0 });
});
