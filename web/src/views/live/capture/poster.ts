/**
 * Copies the cards within `area` to a canvas, as they stand on the screen but without their buttons. Text is
 * marked with `data-print`, and patches of colour with `data-fill`.
 */
export function drawPoster(canvas: HTMLCanvasElement, area: HTMLElement): void {
  const context = canvas.getContext("2d", { alpha: false });
  const bounds = area.getBoundingClientRect();
  if (!context || bounds.width === 0) return;
  context.reset();
  context.fillStyle = getComputedStyle(document.body).backgroundColor;
  context.fillRect(0, 0, canvas.width, canvas.height);
  // A video keeps its size, though the window may change. A stray pixel must not resample the cells.
  const fit = Math.min((canvas.width + 1) / bounds.width, (canvas.height + 1) / bounds.height);
  const scale = Math.min(fit, devicePixelRatio);
  context.scale(scale, scale);
  context.translate(-bounds.left, -bounds.top);
  context.imageSmoothingEnabled = scale < devicePixelRatio;
  context.textBaseline = "middle";

  const cards = area.matches(".live-card") ? [area] : area.querySelectorAll(".live-card");
  for (const card of cards) {
    fill(context, card);
    for (const part of card.querySelectorAll("[data-fill]")) fill(context, part);
    for (const picture of card.querySelectorAll("canvas")) {
      const { left, top, width, height } = picture.getBoundingClientRect();
      context.drawImage(picture, left, top, width, height);
    }
    for (const part of card.querySelectorAll("[data-print], [data-problem], input")) print(context, part);
  }
}

function fill(context: CanvasRenderingContext2D, element: Element): void {
  const { left, top, width, height } = element.getBoundingClientRect();
  context.fillStyle = getComputedStyle(element).backgroundColor;
  context.fillRect(left, top, width, height);
}

function print(context: CanvasRenderingContext2D, element: Element): void {
  const box = element.getBoundingClientRect();
  const room = (element.parentElement ?? element).getBoundingClientRect();
  const { color, fontWeight, fontSize, fontFamily } = getComputedStyle(element);
  const text = element instanceof HTMLInputElement ? element.value : (element.textContent ?? "");
  context.save();
  context.beginPath();
  context.rect(room.left, room.top, room.width, room.height);
  context.clip();
  context.font = `${fontWeight} ${fontSize} ${fontFamily}`;
  context.fillStyle = color;
  context.fillText(text, box.left, box.top + box.height / 2, box.width);
  context.restore();
}

/** Its sides are even, as video encoders require. */
export function canvasFor(area: HTMLElement): HTMLCanvasElement {
  const { width, height } = area.getBoundingClientRect();
  const even = (side: number) => 2 * Math.ceil((side * devicePixelRatio) / 2);
  return Object.assign(document.createElement("canvas"), { width: even(width), height: even(height) });
}
