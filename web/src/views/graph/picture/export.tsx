import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import type { Extent } from "../layout/geometry";
import { LegendShape, legendExtent } from "./LegendShape";
import type { Look } from "./look";
import { Picture } from "./Picture";

const MARGIN = 20;
const PNG_SCALE = 2;
// Browsers refuse larger canvases.
const LONGEST_PNG_SIDE = 16_000;
const MOST_PNG_PIXELS = 16_000_000;

/** A name can hold control characters, which XML has no way to spell. */
const NOT_XML = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** The whole scene, with its legend at the left. It is built as a DOM, so names stay text. */
function drawSvg(look: Look): Extent & { blob: Blob } {
  const { scene } = look.exhibit;
  const legend = legendExtent(look);
  const width = Math.ceil(legend.width + scene.width + 2 * MARGIN);
  const height = Math.ceil(Math.max(legend.height, scene.height + 2 * MARGIN));
  const region = { x: 0, y: 0, width: scene.width, height: scene.height };

  const holder = document.createElement("div");
  const root = createRoot(holder);
  flushSync(() =>
    root.render(
      <svg width={width} height={height} viewBox={`0 0 ${width} ${height}`} aria-label="Graph">
        <rect width={width} height={height} fill={look.inks.surface} />
        {legend.width > 0 && <LegendShape look={look} />}
        <g transform={`translate(${legend.width + MARGIN} ${MARGIN})`}>
          <Picture look={{ ...look, selectedBox: undefined }} region={region} hasText />
        </g>
      </svg>,
    ),
  );
  const text = new XMLSerializer().serializeToString(holder.children[0]).replace(NOT_XML, "\ufffd");
  root.unmount();
  return { width, height, blob: new Blob([text], { type: "image/svg+xml" }) };
}

async function drawPng(look: Look): Promise<Blob> {
  const { width, height, blob } = drawSvg(look);
  const image = new Image();
  image.src = URL.createObjectURL(blob);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));

  const largest = Math.min(
    LONGEST_PNG_SIDE / Math.max(width, height),
    Math.sqrt(MOST_PNG_PIXELS / (width * height)),
  );
  const scale = Math.min(PNG_SCALE, largest);
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

export async function download(look: Look, format: "svg" | "png"): Promise<void> {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(format === "svg" ? drawSvg(look).blob : await drawPng(look));
  link.download = `graph.${format}`;
  link.click();
  URL.revokeObjectURL(link.href);
}
