"""From opening the page of a loaded server to its first chart, in a new browser each time.

TensorBoard draws in a worker, unseen by the document. Its clock therefore stops a little early,
when a card has its data. Above 500 runs it selects none and never draws a curve unasked, so its
clock stops at the first empty card. Screenshots in build/bench/screenshots show both end states.
"""

import json
import statistics
from collections.abc import Iterator

from bench import race
from bench.browser import blank_page
from bench.report import Row, speedup_row
from bench.servers import loaded
from bench.settings import OUTPUT, TENSORBOARD, TENSORGLASS, Settings

OUR_CHART = '[data-card-tag][data-drawn-points]:not([data-drawn-points="0"])'
THEIR_EMPTY_CHART = "scalar-card-component:has(line-chart canvas)"
THEIR_CHART = f"{THEIR_EMPTY_CHART}:not(:has(mat-spinner))"
MOST_RUNS_TENSORBOARD_SELECTS = 500

# Runs in the page, whose clock starts with the navigation, so the driver adds no delay.
STOPWATCH = """
window.firstChart = new Promise((resolve) => {
  const look = () => {
    if (document.querySelector(SELECTOR)) resolve(performance.now());
    else requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
});
"""


def measure(settings: Settings) -> Iterator[Row]:
    for workload in settings.workloads:
        draws = race.WORKLOADS[workload][0] <= MOST_RUNS_TENSORBOARD_SELECTS
        their_selector = THEIR_CHART if draws else THEIR_EMPTY_CHART
        yield speedup_row(
            f"Page to first chart, `{workload}`",
            ours=time_page("tensorglass", TENSORGLASS, workload, OUR_CHART, settings.rounds),
            theirs=time_page("tensorboard", TENSORBOARD, workload, their_selector, settings.rounds),
            target=5,
            note="" if draws else " (empty: no run selected)",
        )


def time_page(name: str, command: list[str], workload: str, selector: str, rounds: int) -> float:
    times = []
    with loaded(command, workload) as server:
        for _ in range(rounds):
            with blank_page() as page:
                page.add_init_script(STOPWATCH.replace("SELECTOR", json.dumps(selector)))
                page.goto(server.url, wait_until="commit")
                times.append(page.wait_for_function("window.firstChart").json_value() / 1000)
                page.screenshot(path=OUTPUT / "screenshots" / f"{workload}-{name}.png")
    return float(statistics.median(times))
