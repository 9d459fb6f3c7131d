import type { Region, Tile } from "../../../api/live";
import type { Theme } from "../../../state/palette";
import type { Placement } from "./camera";
import { blockExtent, paddingCorner } from "./cells";

/** Round smaller blocks, lines would hide the values. */
const SMALLEST_OUTLINED_PX = 7;
const BOLDLY_OUTLINED_PX = 60;
/** A frame of extreme aspect would otherwise vanish. */
const THINNEST_PX = 3;

const BLOCK_INK: Record<Theme, string> = { light: "#6b7482", dark: "#69727f" };
const EDGE_INK = "#80889580";

/** Turns the edges of cells into whole pixels of the canvas. */
export class Ruler {
  constructor(
    readonly placement: Placement,
    private readonly pixelRatio: number,
  ) {}

  x(column: number): number {
    return Math.round((this.placement.x + column * this.placement.cell.width) * this.pixelRatio);
  }

  y(row: number): number {
    return Math.round((this.placement.y + row * this.placement.cell.height) * this.pixelRatio);
  }

  box(
    top: number,
    left: number,
    bottom: number,
    right: number,
  ): [x: number, y: number, width: number, height: number] {
    const [x, y] = [this.x(left), this.y(top)];
    return [x, y, Math.max(this.x(right) - x, THINNEST_PX), Math.max(this.y(bottom) - y, THINNEST_PX)];
  }
}

/** Parts the blocks, clears the padding, and edges what is left, since zero can have the card's own colour. */
export function paintOutlines(
  context: CanvasRenderingContext2D,
  tile: Tile,
  visible: Region,
  ruler: Ruler,
  theme: Theme,
): void {
  const [top, left, rows, columns] = visible;
  const [bottom, right] = [top + rows, left + columns];
  const [x, y, width, height] = ruler.box(top, left, bottom, right);

  const block = blockExtent(tile);
  const { cell } = ruler.placement;
  const blockPx = block ? Math.min(block.width * cell.width, block.height * cell.height) : 0;
  if (block && block.width * block.height > 1 && blockPx >= SMALLEST_OUTLINED_PX) {
    const weight = blockPx >= BOLDLY_OUTLINED_PX ? 2 : 1;
    const next = (first: number, period: number) => (Math.floor(first / period) + 1) * period;
    context.fillStyle = BLOCK_INK[theme];
    for (let row = next(top, block.height); row < bottom; row += block.height) {
      context.fillRect(x, ruler.y(row) - 1, width, weight);
    }
    for (let column = next(left, block.width); column < right; column += block.width) {
      context.fillRect(ruler.x(column) - 1, y, weight, height);
    }
  }

  const padding = paddingCorner(tile);
  const isNotched = padding !== null && padding.x < right && padding.y < bottom;
  const notchX = isNotched ? Math.max(ruler.x(padding.x), x) : x + width;
  const notchY = isNotched ? Math.max(ruler.y(padding.y), y) : y + height;
  if (isNotched)
    context.clearRect(notchX, notchY, context.canvas.width - notchX, context.canvas.height - notchY);

  context.strokeStyle = EDGE_INK;
  context.beginPath();
  context.moveTo(x - 0.5, y - 0.5);
  context.lineTo(x + width + 0.5, y - 0.5);
  context.lineTo(x + width + 0.5, notchY + 0.5);
  context.lineTo(notchX + 0.5, notchY + 0.5);
  context.lineTo(notchX + 0.5, y + height + 0.5);
  context.lineTo(x - 0.5, y + height + 0.5);
  context.closePath();
  context.stroke();
}
