const listeners = new Set<() => void>();
let isObserving = false;
let isScrolledAway = false;

/** False in a hidden tab, and in a frame that is scrolled out of its notebook's window. */
export function isInSight(): boolean {
  return !document.hidden && !isScrolledAway;
}

function announce(): void {
  for (const listener of listeners) listener();
}

function observe(): void {
  isObserving = true;
  document.addEventListener("visibilitychange", announce);
  if (window.self === window.top) return;
  new IntersectionObserver((entries) => {
    const wasScrolledAway = isScrolledAway;
    isScrolledAway = entries.at(-1)?.isIntersecting === false;
    if (isScrolledAway !== wasScrolledAway) announce();
  }).observe(document.documentElement);
}

/** Gives a function that ends the subscription. */
export function onSightChange(listener: () => void): () => void {
  if (!isObserving) observe();
  listeners.add(listener);
  return () => listeners.delete(listener);
}
