/** About what can be placed and painted in one frame. */
const ROWS_PER_FRAME = 20_000;

let rowsThisFrame = 0;

/**
 * Waits for a frame that has room for a reply. Large replies tend to arrive together, and taken together they
 * would freeze the page and hold the first chart back until the last was ready. Small ones pass at once.
 */
export async function admitRows(rows: number): Promise<void> {
  while (rowsThisFrame > 0 && rowsThisFrame + rows > ROWS_PER_FRAME) await new Promise(requestAnimationFrame);
  if (rowsThisFrame === 0) {
    requestAnimationFrame(() => {
      rowsThisFrame = 0;
    });
  }
  rowsThisFrame += rows;
}
