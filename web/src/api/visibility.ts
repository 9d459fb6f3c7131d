let isScrolledAway = false;

/** False in a hidden tab, and in a frame that is scrolled out of its notebook's window. */
export function isInSight(): boolean {
  return !document.hidden && !isScrolledAway;
}

export function onSightChange(listener: () => void): void {
  document.addEventListener("visibilitychange", listener);
  if (window.self === window.top) return;
  new IntersectionObserver((entries) => {
    const wasScrolledAway = isScrolledAway;
    isScrolledAway = entries.at(-1)?.isIntersecting === false;
    if (isScrolledAway !== wasScrolledAway) listener();
  }).observe(document.documentElement);
}
