const SHORTEST_PERIOD_MS = 100;

/**
 * Keeps something fresh with one request in flight at most. Demands made meanwhile merge into a single
 * further run. A run is never cancelled in favour of a newer one, which would starve the page for as long
 * as the demands kept coming.
 */
export class Refresher {
  private running = false;
  private demand: "none" | "paced" | "urgent" = "none";
  private restUntil = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  /** `task` reports its own failures, and must not reject. */
  constructor(private readonly task: () => Promise<void>) {}

  /** For what the user asked: runs as soon as the current run ends. */
  now(): void {
    this.demand = "urgent";
    this.advance();
  }

  /** For what the server announced: under a constant stream, runs for half of the time at most. */
  soon(): void {
    if (this.demand === "none") this.demand = "paced";
    this.advance();
  }

  /** Forgets the demands that have not started. */
  cancel(): void {
    this.demand = "none";
    clearTimeout(this.timer);
  }

  private advance(): void {
    if (this.running || this.demand === "none") return;
    clearTimeout(this.timer);
    const rest = this.demand === "urgent" ? 0 : this.restUntil - performance.now();
    if (rest > 0) this.timer = setTimeout(() => this.run(), rest);
    else void this.run();
  }

  private async run(): Promise<void> {
    this.demand = "none";
    this.running = true;
    const start = performance.now();
    await this.task();
    this.restUntil = start + Math.max(SHORTEST_PERIOD_MS, 2 * (performance.now() - start));
    this.running = false;
    this.advance();
  }
}
