// The dimensions that layout and drawing must agree on, in the scene's pixels.

export const BOX_HEIGHT = 36;
export const HEADER_HEIGHT = 24;
export const HANDLE_WIDTH = 20;
export const PORT_HEIGHT = 16;
export const PADDING = 12;
export const ASIDE_GAP = 36;
export const ASIDE_SPACING = 8;
/** In characters. */
export const LONGEST_LABEL = 38;
