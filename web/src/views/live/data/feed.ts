import { describeError } from "../../../api/http";
import {
  type Frame,
  type FrameRequest,
  MOST_VIEWS,
  type TensorView,
  type WorkerName,
} from "../../../api/live";

const SHORTEST_PAUSE_MS = 8;
const LONGEST_PLAYING_PAUSE_MS = 100;
/** Well within the lease. */
const RESTING_PAUSE_MS = 500;
/** For this long after a change, a redrawn frame is expected. */
const EAGER_MS = 1000;
const EAGER_PAUSE_MS = 20;
/** A card that gives way to another, as when it is enlarged, must not end the lease in between. */
const LINGER_MS = 200;

export interface Conditions {
  fps: number;
  isInSight: boolean;
  /** The trainer drops what is not asked for, and frozen values cannot be fetched again. */
  keepsWithdrawn: boolean;
  /** Asked for while no card asks for anything. A stopped worker has no cards until its last frame is here. */
  probe: TensorView | null;
}

interface Outlets {
  fetchFrame(request: FrameRequest): Promise<Frame | null>;
  onFrame(frame: Frame): void;
  onError(message: string | null): void;
}

/** From one request to the next: long after a frame, short once the next is due, and longer if steps are slow. */
function pauseMs(fps: number, sinceFrameMs: number, sinceChangeMs: number): number {
  const shareOfPeriod = sinceFrameMs === 0 ? 0.75 : 0.25;
  const playing = Math.max(
    (1000 * shareOfPeriod) / fps,
    Math.min(sinceFrameMs / 20, LONGEST_PLAYING_PAUSE_MS),
  );
  const longest = sinceChangeMs < EAGER_MS ? EAGER_PAUSE_MS : RESTING_PAUSE_MS;
  return Math.max(Math.min(playing, longest), SHORTEST_PAUSE_MS);
}

/** Asks one worker for what its cards show. One request is in flight at most, so a slow page skips frames. */
export class Feed {
  private readonly views = new Map<string, TensorView>();
  private readonly kept = new Map<string, TensorView>();
  private conditions: Conditions = { fps: 0, isInSight: false, keepsWithdrawn: false, probe: null };
  private after = "";
  private holdsLease = false;
  private isAsking = false;
  private isClosed = false;
  private changedAt = 0;
  private receivedAt = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly address: WorkerName & { viewer: string },
    private readonly outlets: Outlets,
  ) {}

  /** Gives a function that withdraws the view. */
  want(view: TensorView): () => void {
    this.views.delete(view.name);
    this.views.set(view.name, view);
    this.hurry();
    return () => this.withdraw(view);
  }

  adjust(conditions: Conditions): void {
    if (JSON.stringify(conditions) === JSON.stringify(this.conditions)) return;
    this.conditions = conditions;
    for (const view of this.kept.values()) this.withdraw(view);
    this.kept.clear();
    // A page that is closing runs no more timers.
    if (conditions.isInSight) this.hurry();
    else void this.ask();
  }

  close(): void {
    this.isClosed = true;
    void this.ask();
  }

  private withdraw(view: TensorView): void {
    setTimeout(() => {
      if (this.views.get(view.name) !== view) return;
      if (this.conditions.keepsWithdrawn) this.kept.set(view.name, view);
      else this.views.delete(view.name);
    }, LINGER_MS);
  }

  private hurry(): void {
    this.changedAt = performance.now();
    this.askIn(0);
  }

  private askIn(delayMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.ask(), delayMs);
  }

  private wanted(): TensorView[] {
    const { isInSight, probe } = this.conditions;
    if (this.isClosed || !isInSight) return [];
    if (this.views.size === 0) return probe ? [probe] : [];
    return [...this.views.values()].slice(-MOST_VIEWS).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  private async ask(): Promise<void> {
    const views = this.wanted();
    if (this.isAsking || (views.length === 0 && !this.holdsLease)) return;
    this.isAsking = true;
    this.holdsLease = views.length > 0;
    const start = performance.now();
    const { fps } = this.conditions;
    let pause = RESTING_PAUSE_MS;
    try {
      const frame = await this.outlets.fetchFrame({ ...this.address, after: this.after, fps, views });
      if (frame && !this.isClosed) {
        this.after = frame.id;
        this.receivedAt = start;
        this.outlets.onFrame(frame);
      }
      if (!this.isClosed) this.outlets.onError(null);
      pause = pauseMs(fps, start - this.receivedAt, start - this.changedAt);
    } catch (error) {
      if (!this.isClosed) this.outlets.onError(describeError(error));
    }
    this.isAsking = false;
    this.askIn(this.wanted().length === 0 ? 0 : start + pause - performance.now());
  }
}
