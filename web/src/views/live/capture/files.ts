import { canvasFor, drawPoster } from "./poster";

/** The browser reads the blob after the click has returned. */
const KEEP_BLOB_MS = 60_000;

/** Names a file after its subject and the step that `area` shows. */
export function fileStem(area: HTMLElement, subject: string): string {
  const step = area.dataset.step ?? area.querySelector<HTMLElement>("[data-step]")?.dataset.step;
  const name = subject.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(-120);
  return step === undefined ? name : `${name}-step-${step}`;
}

export function saveFile(blob: Blob, name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_BLOB_MS);
}

export function savePng(area: HTMLElement, subject: string): void {
  const canvas = canvasFor(area);
  const name = `${fileStem(area, subject)}.png`;
  drawPoster(canvas, area);
  canvas.toBlob((blob) => blob && saveFile(blob, name));
}
