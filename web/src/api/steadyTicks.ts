/**
 * Calls `tick` regularly, even in a background tab, where the page's own timers may run only once a minute.
 * Gives a function that ends it.
 */
export function tickSteadily(tick: () => void, periodMs: number): () => void {
  // The page's timer serves until the worker has loaded, and for good if it cannot.
  const timer = setInterval(tick, periodMs);
  const worker = new Worker(new URL("./tickWorker.ts", import.meta.url), { type: "module" });
  worker.onmessage = () => {
    clearInterval(timer);
    tick();
  };
  worker.postMessage(periodMs);

  // A browser does not freeze a tab that holds a lock. There are locks only on HTTPS and on localhost.
  let unlock = () => {};
  const ended = new Promise<void>((resolve) => {
    unlock = resolve;
  });
  navigator.locks?.request("tensorglass-awake", { mode: "shared" }, () => ended).catch(() => {});

  return () => {
    clearInterval(timer);
    worker.terminate();
    unlock();
  };
}
