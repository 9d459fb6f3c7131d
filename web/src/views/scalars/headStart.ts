// The page's first chart gets a head start, so that loading the code of other kinds does not delay it.

/** A chart of millions of points must not keep the other cards waiting. */
const LONGEST_MS = 300;
/** The other cards would not ask for their points sooner than this anyway: see `cardRequests`. */
const LONGEST_ALONE_MS = 150;

let headStart: Promise<void> | undefined;
let end = () => {};

/** Only the first call counts. */
export function beginHeadStart(): void {
  headStart ??= new Promise((resolve) => {
    end = resolve;
    setTimeout(resolve, LONGEST_MS);
  });
}

export function endHeadStart(): void {
  end();
}

export async function afterHeadStart(): Promise<void> {
  await headStart;
}

/** Resolves once the first chart is on the screen or is late, and at once if none has been mounted. */
export async function afterFirstChart(): Promise<void> {
  if (!headStart) return;
  await new Promise((resolve) => {
    setTimeout(resolve, LONGEST_ALONE_MS);
    // A task that is queued from within a frame runs once that frame has gone to the screen.
    void afterHeadStart().then(() => requestAnimationFrame(() => setTimeout(resolve)));
  });
}
