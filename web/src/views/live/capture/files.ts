import { fileNameOf, saveFile } from "../../../ui/saveFile";
import { canvasFor, drawPoster } from "./poster";

/** Names a file after its subject and the step that `area` shows. */
export function fileStem(area: HTMLElement, subject: string): string {
  const step = area.dataset.step ?? area.querySelector<HTMLElement>("[data-step]")?.dataset.step;
  const name = fileNameOf(subject);
  return step === undefined ? name : `${name}-step-${step}`;
}

export function savePng(area: HTMLElement, subject: string): void {
  const canvas = canvasFor(area);
  const name = `${fileStem(area, subject)}.png`;
  drawPoster(canvas, area);
  canvas.toBlob((blob) => blob && saveFile(blob, name));
}
