const CHECK_MS = 10;

/** Tells when a burst of requests is over, also one in which each reply leads to further requests. */
export class Lull {
  private inFlight = 0;
  private lastEnd = -Infinity;
  private waiting: Promise<void> | null = null;

  /** A lull begins `quietMs` after the last reply. Nobody waits for one longer than `patienceMs`. */
  constructor(
    private readonly quietMs: number,
    private readonly patienceMs: number,
  ) {}

  async during<T>(reply: Promise<T>): Promise<T> {
    this.inFlight++;
    try {
      return await reply;
    } finally {
      this.inFlight--;
      this.lastEnd = performance.now();
    }
  }

  /** Callers go on in the order in which they came. */
  wait(): Promise<void> {
    this.waiting ??= this.watch().finally(() => {
      this.waiting = null;
    });
    return this.waiting;
  }

  private async watch(): Promise<void> {
    const deadline = performance.now() + this.patienceMs;
    const isBusy = () => this.inFlight > 0 || performance.now() < this.lastEnd + this.quietMs;
    while (isBusy() && performance.now() < deadline) await new Promise((done) => setTimeout(done, CHECK_MS));
  }
}
