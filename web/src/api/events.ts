export interface LoadProgress {
  done: boolean;
  runs_done: number;
  runs_total: number;
  bytes_done: number;
  bytes_total: number;
}

export interface ServerEvent {
  instance: string;
  catalog_revision: number;
  findings_revision: number;
  changed_runs: number[];
  loading: LoadProgress;
}

interface EventHandlers {
  /** `afterGap` marks a connection's first event: what changed before it was never announced. */
  onEvent(event: ServerEvent, afterGap: boolean): void;
  onLost(): void;
}

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;

/**
 * Follows the server's events for the life of the page. Browsers allow six connections a host, shared by
 * all tabs, so a hidden tab gives its connection up.
 */
export function followEvents({ onEvent, onLost }: EventHandlers): void {
  let source: EventSource | undefined;
  let retryTimer: number | undefined;
  let retryMs = FIRST_RETRY_MS;

  function reconnect() {
    clearTimeout(retryTimer);
    source?.close();
    if (document.hidden) return;

    let afterGap = true;
    source = new EventSource("api/events");
    source.onmessage = (message) => {
      retryMs = FIRST_RETRY_MS;
      onEvent(JSON.parse(message.data), afterGap);
      afterGap = false;
    };
    // EventSource's own retry gives up for good when a proxy answers 502 for a stopped server.
    source.onerror = () => {
      source?.close();
      onLost();
      retryTimer = window.setTimeout(reconnect, retryMs);
      retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    };
  }

  document.addEventListener("visibilitychange", reconnect);
  reconnect();
}
