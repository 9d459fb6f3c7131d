import type { Tile } from "../../../api/live";
import type { Theme } from "../../../state/palette";
import { blankContext } from "../../../ui/canvas";
import type { Colouring } from "../../../ui/colouring";
import { unpack } from "../../../ui/colourMaps";
import type { Size } from "../../../ui/useSize";
import { formatInCell } from "../wording";
import type { Camera, Placement, Stage } from "./camera";
import { indexOf, valuesAt } from "./cells";
import { colourTile } from "./colouring";
import { paintOutlines, Ruler } from "./outlines";

/** From this size on, a cell has its value printed in it. */
export const PRINTED_CELL_PX = 46;
const DIGIT_PX = 6.2;
const LINE_PX = 11;
const WIDE_BIN_PX = 6;

export interface Scene {
  tile: Tile;
  colouring: Colouring;
  stage: Stage;
  camera: Camera;
  theme: Theme;
}

/**
 * Which cells the bins cover, along one axis. The last bin may reach past the picture's edge, and is squeezed
 * in, since it may hold the extreme. Where bins are wide, it is drawn apart, so that the rest keep their places.
 */
function stretchesOf(start: number, bins: number, bin: number, length: number, cellPx: number) {
  const end = Math.min(start + bins * bin, length);
  const last = start + (bins - 1) * bin;
  if (bins === 1 || end - last === bin || bin * cellPx < WIDE_BIN_PX)
    return [{ firstBin: 0, bins, start, end }];
  return [
    { firstBin: 0, bins: bins - 1, start, end: last },
    { firstBin: bins - 1, bins: 1, start: last, end },
  ];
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
    const ruler = new Ruler(placement, size.pixelRatio);
    context.imageSmoothingEnabled = false;
    const [top, left] = tile.region;
    for (const rows of stretchesOf(top, tile.height, tile.bin, stage.picture.height, placement.cell.height)) {
      for (const columns of stretchesOf(
        left,
        tile.width,
        tile.bin,
        stage.picture.width,
        placement.cell.width,
      )) {
        const box = ruler.box(rows.start, columns.start, rows.end, columns.end);
        context.drawImage(this.cells, columns.firstBin, rows.firstBin, columns.bins, rows.bins, ...box);
      }
    }
    paintOutlines(context, tile, stage.visible(camera), ruler, scene.theme);

    if (placement.scale >= PRINTED_CELL_PX && tile.bin === 1) {
      context.scale(size.pixelRatio, size.pixelRatio);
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
    const room = Math.floor((scale - 8) / DIGIT_PX);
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
