import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import type { Look } from "./look";
import { Poster, posterExtent, withoutNonXml } from "./Poster";

const PNG_SCALE = 2;
// Browsers refuse larger canvases.
const LONGEST_PNG_SIDE = 16_000;
const MOST_PNG_PIXELS = 16_000_000;

/** It is built as a DOM, so names stay text. */
function drawSvg(look: Look): Blob {
  const holder = document.createElement("div");
  const root = createRoot(holder);
  flushSync(() => root.render(<Poster look={look} />));
  const text = withoutNonXml(new XMLSerializer().serializeToString(holder.children[0]));
  root.unmount();
  return new Blob([text], { type: "image/svg+xml" });
}

async function drawPng(look: Look): Promise<Blob> {
  const { width, height } = posterExtent(look);
  const image = new Image();
  image.src = URL.createObjectURL(drawSvg(look));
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
  link.href = URL.createObjectURL(format === "svg" ? drawSvg(look) : await drawPng(look));
  link.download = `graph.${format}`;
  link.click();
  URL.revokeObjectURL(link.href);
}
