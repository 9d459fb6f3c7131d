// Reads the packed form of a chart's columns, which docs/api.md describes.

const BLOCK_ROWS = 64;

/** Gives the plain form: `wideColumns` of 8 bytes a row, and then the flags. */
export function unpackColumns(packed: DataView, wideColumns: number, rows: number): ArrayBuffer {
  const columns = new ArrayBuffer((8 * wideColumns + 1) * rows);
  let byte = 0;
  for (let column = 0; column < wideColumns; column++) {
    const halves = new Int32Array(columns, 8 * column * rows, 2 * rows);
    byte = unpackLane(packed, byte, halves, 0, 2);
    byte = unpackLane(packed, byte, halves, 1, 2);
  }
  const flags = new Int32Array(rows);
  unpackLane(packed, byte, flags, 0, 1);
  new Uint8Array(columns, 8 * wideColumns * rows).set(flags);
  return columns;
}

/** Fills every `stride`th place from `first` on, and gives the byte at which the next lane starts. */
function unpackLane(packed: DataView, start: number, out: Int32Array, first: number, stride: number): number {
  let byte = start;
  for (let place = first; place < out.length; place += BLOCK_ROWS * stride)
    byte = unpackBlock(packed, byte, out, place, stride);
  return byte;
}

/** A function of its own, which the browser compiles after a few short calls, rather than in mid-loop. */
function unpackBlock(
  packed: DataView,
  start: number,
  out: Int32Array,
  first: number,
  stride: number,
): number {
  const width = packed.getUint8(start);
  const shift = packed.getUint8(start + 1);
  const mask = width === 0 ? 0 : -1 >>> (32 - width);
  const end = Math.min(first + BLOCK_ROWS * stride, out.length);
  let number = first < stride ? 0 : out[first - stride];
  let bit = 0;
  for (let place = first; place < end; place += stride, bit += width) {
    const at = start + 2 + (bit >> 3);
    const skipped = bit & 7;
    // In two shifts, since one of 32 bits would shift by none.
    const overhang = (packed.getUint8(at + 4) << 1) << (31 - skipped);
    const zigzag = ((packed.getInt32(at, true) >>> skipped) | overhang) & mask;
    number = (number + (((zigzag >>> 1) ^ -(zigzag & 1)) << shift)) | 0;
    out[place] = number;
  }
  return start + 2 + ((bit + 7) >> 3);
}
