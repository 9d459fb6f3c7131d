/**
 * Limits how many requests run at once. The browser would queue them too, but here a card that scrolls out
 * of sight before its turn costs the server nothing.
 */
export class RequestQueue {
  private readonly waiting: (() => void)[] = [];

  constructor(private freeSlots: number) {}

  async run<T>(signal: AbortSignal, send: () => Promise<T>): Promise<T> {
    if (this.freeSlots > 0) this.freeSlots--;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      signal.throwIfAborted();
      return await send();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.freeSlots++;
    }
  }
}

/** Of a host's six connections, one carries the events and one stays free for the catalog. */
export const cardRequests = new RequestQueue(4);
