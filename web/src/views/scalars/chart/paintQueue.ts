/** What a frame may spend on charts. The rest wait for the next, so that input is never held up for long. */
const FRAME_BUDGET_MS = 10;

/** In order of arrival. A chart that is asked again keeps its place, so a busy one cannot starve the others. */
const waiting = new Map<object, () => void>();
let isScheduled = false;

function paintSome(): void {
  isScheduled = false;
  const deadline = performance.now() + FRAME_BUDGET_MS;
  try {
    for (const [owner, paint] of waiting) {
      waiting.delete(owner);
      paint();
      if (performance.now() > deadline) break;
    }
  } finally {
    schedule();
  }
}

function schedule(): void {
  if (isScheduled || waiting.size === 0) return;
  isScheduled = true;
  requestAnimationFrame(paintSome);
}

/** Paints in a coming frame, in place of whatever the same owner asked for before. */
export function requestPaint(owner: object, paint: () => void): void {
  waiting.set(owner, paint);
  schedule();
}

export function cancelPaint(owner: object): void {
  waiting.delete(owner);
}
