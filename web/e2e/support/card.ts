import { expect, type Locator, type Page } from "@playwright/test";

export interface Pixel {
  x: number;
  y: number;
}

interface Label extends Pixel {
  text: string;
  align: CanvasTextAlign;
}

type LabelledCanvas = HTMLCanvasElement & { labels?: Label[] };

/** Runs in the page. Text cannot be read back from pixels, so each canvas notes what is written on it. */
export function recordCanvasText(): void {
  const { fillText, reset } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.reset = function () {
    (this.canvas as LabelledCanvas).labels = [];
    reset.call(this);
  };
  CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
    (this.canvas as LabelledCanvas).labels?.push({ text, x, y, align: this.textAlign });
    fillText.call(this, text, x, y);
  };
}

/** The smallest box about the pixels. */
export function boundsOf(pixels: Pixel[]) {
  const xs = pixels.map(({ x }) => x).sort((a, b) => a - b);
  const ys = pixels.map(({ y }) => y).sort((a, b) => a - b);
  const [left, right, top, bottom] = [xs[0], xs[xs.length - 1], ys[0], ys[ys.length - 1]];
  return { left, right, top, bottom, width: right - left + 1, height: bottom - top + 1 };
}

/** How many separate stretches the coordinates make. */
export function stretchCount(coordinates: number[]): number {
  const present = new Set(coordinates);
  return [...present].filter((coordinate) => !present.has(coordinate - 1)).length;
}

/** A scalar card, as a user sees and handles it. */
export class Card {
  readonly canvas: Locator;
  readonly legend: Locator;
  readonly tooltip: Locator;
  private readonly page: Page;

  constructor(readonly root: Locator) {
    this.page = root.page();
    this.canvas = root.locator("canvas.chart");
    this.legend = root.getByRole("listitem");
    this.tooltip = root.getByRole("tooltip");
  }

  async expectPoints(count: number): Promise<void> {
    await expect(this.root).toHaveAttribute("data-drawn-points", String(count));
  }

  /** The pixels that a "#rrggbb" colour tints with a strength in the range: by default, nearly in full. */
  ink(colour: string, [least, most] = [0.7, 1], layer = "canvas.chart"): Promise<Pixel[]> {
    const rgb = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
    return this.root.locator(layer).evaluate(
      (canvas: HTMLCanvasElement, { rgb, least, most }) => {
        const background = getComputedStyle(canvas.closest(".card") ?? canvas).backgroundColor;
        const surface = background.match(/\d+/g)?.map(Number) ?? [];
        const full = rgb.map((channel, index) => channel - surface[index]);
        const data = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
        const pixels: Pixel[] = [];
        for (let at = 0; at < data.length; at += 4) {
          if (data[at + 3] === 0) continue;
          // A tint moves a pixel from the surface straight towards the colour.
          const shift = full.map((_, index) => ((data[at + index] - surface[index]) * data[at + 3]) / 255);
          const along =
            shift.reduce((sum, channel, index) => sum + channel * full[index], 0) / Math.hypot(...full);
          const strength = Math.min(along / Math.hypot(...full), 1);
          if (along < 0.99 * Math.hypot(...shift) || strength < least || strength > most) continue;
          pixels.push({ x: (at / 4) % canvas.width, y: Math.floor(at / 4 / canvas.width) });
        }
        return pixels;
      },
      { rgb, least, most },
    );
  }

  private labels(): Promise<Label[]> {
    return this.canvas.evaluate((canvas: LabelledCanvas) => canvas.labels ?? []);
  }

  async allLabels(): Promise<string[]> {
    return (await this.labels()).map(({ text }) => text);
  }

  async yLabels(): Promise<string[]> {
    return (await this.labels()).filter(({ align }) => align === "right").map(({ text }) => text);
  }

  async xLabels(): Promise<string[]> {
    const labels = await this.labels();
    const baseline = Math.max(...labels.map(({ y }) => y));
    return labels.filter(({ y }) => y === baseline).map(({ text }) => text);
  }

  /** Where an axis shows a label. */
  async placeOf(axis: "x" | "y", text: string): Promise<number> {
    const align = axis === "y" ? "right" : "center";
    const label = (await this.labels()).find((each) => each.text === text && each.align === align);
    if (!label) throw new Error(`The ${axis} axis has no label ${text}`);
    return label[axis];
  }

  async size(): Promise<{ x: number; y: number; width: number; height: number }> {
    const box = await this.canvas.boundingBox();
    if (!box) throw new Error("The chart is not on the screen");
    return box;
  }

  async hover({ x, y }: Pixel): Promise<void> {
    const box = await this.size();
    await this.page.mouse.move(box.x + x, box.y + y);
  }

  async drag(from: Pixel, to: Pixel): Promise<void> {
    await this.hover(from);
    await this.page.mouse.down();
    await this.hover(to);
    await this.page.mouse.up();
  }

  /** The buttons only take room while the pointer is on the card. */
  async press(name: string): Promise<void> {
    await this.root.getByRole("heading").hover();
    await this.root.getByLabel(name, { exact: true }).click();
  }

  /** The tooltip's cells for the point under the pointer, by column. */
  async reading(): Promise<Record<string, string>> {
    const titles = await this.tooltip.locator("th").allTextContents();
    const cells = await this.tooltip.locator('[aria-current="true"] td').allTextContents();
    return Object.fromEntries(titles.map((title, column) => [title, cells[column]]));
  }
}
