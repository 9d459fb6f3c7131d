import type { Tile } from "../../../api/live";
import type { Theme } from "../../../state/palette";
import type { Size } from "../../../ui/useSize";
import { formatInCell } from "../wording";
import type { Camera, Extent, Placement, Stage } from "./camera";
import { blockExtent, indexOf, paddingCorner, valuesAt } from "./cells";
import { type Colouring, colourTile } from "./colouring";
import { unpack } from "./colourMaps";

/** From this size on, a cell has its value printed in it. */
export const PRINTED_CELL_PX = 44;
const SMALLEST_OUTLINED_PX = 7;
/** A picture of extreme aspect would otherwise vanish. */
const THINNEST_PX = 3;
const DIGIT_PX = 6.2;
const LINE_PX = 11;

const OUTLINE: Record<Theme, string> = { light: "#8b94a1", dark: "#4a535f" };

export interface Scene {
  tile: Tile;
  colouring: Colouring;
  stage: Stage;
  camera: Camera;
  theme: Theme;
}

/** Gives a canvas one pixel for each of the screen's, and a blank context. */
export function blankContext(canvas: HTMLCanvasElement, size: Size): CanvasRenderingContext2D | null {
  const [width, height] = [size.width, size.height].map((side) => Math.round(side * size.pixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context?.reset();
  return context;
}

/** Paints one card's tiles. It keeps the coloured cells, so that a drag costs only their copying. */
export class Painter {
  private readonly cells = document.createElement("canvas");
  private image = new ImageData(1, 1);
  private coloured?: { tile: Tile; colouring: Colouring };

  paint(canvas: HTMLCanvasElement, size: Size, scene: Scene | null): void {
    const context = blankContext(canvas, size);
    if (!context || !scene || scene.tile.values.length === 0) return;
    const { tile, stage, camera } = scene;
    this.colour(tile, scene.colouring);

    const placement = stage.place(camera);
    const ratio = size.pixelRatio;
    const edgeX = (column: number) => Math.round((placement.x + column * placement.scale) * ratio);
    const edgeY = (row: number) => Math.round((placement.y + row * placement.scale) * ratio);
    const box = (top: number, left: number, bottom: number, right: number) =>
      [
        edgeX(left),
        edgeY(top),
        Math.max(edgeX(right) - edgeX(left), THINNEST_PX),
        Math.max(edgeY(bottom) - edgeY(top), THINNEST_PX),
      ] as const;

    const { height, width } = stage.picture;
    const [top, left] = tile.region;
    // The last bins may reach past the picture's edge. They are squeezed in, since they may hold the extreme.
    const bottom = Math.min(top + tile.height * tile.bin, height);
    const right = Math.min(left + tile.width * tile.bin, width);
    context.imageSmoothingEnabled = false;
    context.drawImage(this.cells, ...box(top, left, bottom, right));

    const [firstRow, firstColumn, rows, columns] = stage.visible(camera);
    const [x, y, shownWidth, shownHeight] = box(
      firstRow,
      firstColumn,
      firstRow + rows,
      firstColumn + columns,
    );
    const block = blockExtent(tile);
    context.fillStyle = OUTLINE[scene.theme];
    if (block && isOutlined(block, placement)) {
      const next = (first: number, period: number) => (Math.floor(first / period) + 1) * period;
      for (let row = next(firstRow, block.height); row < firstRow + rows; row += block.height) {
        context.fillRect(x, edgeY(row), shownWidth, 1);
      }
      for (
        let column = next(firstColumn, block.width);
        column < firstColumn + columns;
        column += block.width
      ) {
        context.fillRect(edgeX(column), y, 1, shownHeight);
      }
    }
    const padding = paddingCorner(tile);
    if (padding) context.clearRect(...box(padding.y, padding.x, height, width));

    if (placement.scale >= PRINTED_CELL_PX && tile.bin === 1) {
      context.scale(ratio, ratio);
      this.printValues(context, scene, placement);
    }
  }

  private colour(tile: Tile, colouring: Colouring): void {
    if (this.coloured?.tile === tile && this.coloured.colouring === colouring) return;
    const { width, height } = tile;
    if (this.cells.width !== width || this.cells.height !== height || !this.coloured) {
      Object.assign(this.cells, { width, height });
      this.image = new ImageData(width, height);
    }
    colourTile(tile, colouring, new Uint32Array(this.image.data.buffer));
    this.cells.getContext("2d")?.putImageData(this.image, 0, 0);
    this.coloured = { tile, colouring };
  }

  private printValues(context: CanvasRenderingContext2D, scene: Scene, { x, y, scale }: Placement): void {
    const { tile } = scene;
    const pixels = new Uint32Array(this.image.data.buffer);
    const [top, left, rows, columns] = scene.stage.visible(scene.camera);
    const room = Math.floor((scale - 3) / DIGIT_PX);
    context.font = "10px system-ui, sans-serif";
    context.textAlign = "center";
    context.textBaseline = "middle";
    for (let row = top; row < top + rows; row++) {
      for (let column = left; column < left + columns; column++) {
        const cell = { x: column, y: row };
        const values = indexOf(tile, cell) && valuesAt(tile, cell);
        if (!values) continue;
        const [red, green, blue] = unpack(
          pixels[(row - tile.region[0]) * tile.width + column - tile.region[1]],
        );
        context.fillStyle = 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? "#000000" : "#ffffff";
        for (const [plane, value] of values.entries()) {
          const middle = y + (row + 0.5) * scale + (plane - (values.length - 1) / 2) * LINE_PX;
          context.fillText(formatInCell(value, tile, room), x + (column + 0.5) * scale, middle);
        }
      }
    }
  }
}

/** Lines round single cells say nothing, and round tiny blocks they would hide the values. */
function isOutlined({ width, height }: Extent, { scale }: Placement): boolean {
  return width * height > 1 && Math.min(width, height) * scale >= SMALLEST_OUTLINED_PX;
}
