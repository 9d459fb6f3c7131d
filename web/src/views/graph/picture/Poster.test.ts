import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { chain, exhibitOf, factsOf, type NodeSample, node, outlineOf } from "../../../testing/graphs";
import { colouringOf } from "../colour/colouring";
import { INKS } from "../colour/inks";
import { emphasisOf } from "./emphasis";
import { Poster, withoutNonXml } from "./Poster";

async function posterOf(nodes: NodeSample[]): Promise<string> {
  const outline = outlineOf(nodes);
  const exhibit = await exhibitOf(outline, factsOf(outline.graph, { [nodes[0].name]: { micros: 42 } }));
  const inks = INKS.dark;
  const colouring = colouringOf("time", exhibit, inks);
  const emphasis = emphasisOf(outline.graph, null, []);
  return renderToStaticMarkup(
    createElement(Poster, { look: { exhibit, inks, colouring, emphasis, selectedBox: undefined } }),
  );
}

test("an export holds every box, the legend and its own background", async () => {
  const names = Array.from({ length: 100 }, (_, index) => `op${index}`);
  const svg = await posterOf(chain(names, (index) => `Op${index}`));
  expect(names.filter((name) => !svg.includes(`>${name}</text>`))).toEqual([]);
  expect(svg).toContain(">Time</text>");
  expect(svg).toContain("Op0 · 42 µs");
  expect(svg).toMatch(new RegExp(`^<svg[^>]*><rect[^>]*fill="${INKS.dark.surface}"`));
});

test("names stay text", async () => {
  const svg = await posterOf([node('"><script>alert(1)', "<img src=x>", "<b>")]);
  expect(svg).not.toMatch(/<(script|img|b)\b/);
  expect(svg).toContain("&lt;script&gt;");
});

test("characters that XML cannot hold are replaced, and the others kept", () => {
  expect(withoutNonXml("a\u0001b\ud800损😀")).toBe("a\ufffdb\ufffd损😀");
});
