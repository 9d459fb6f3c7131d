"""From opening the page of a loaded server to its first curve, in a new browser each time.

Above 500 runs TensorBoard selects none, and draws no curve unasked. Its clock then stops at the
first empty chart. Screenshots in build/bench/screenshots show each page a second later.
"""

import statistics
from collections.abc import Iterator

from bench import race
from bench.browser import blank_page, element_stopwatch
from bench.report import Row, speedup_row
from bench.servers import loaded
from bench.settings import OUTPUT, TENSORBOARD, TENSORGLASS, Settings

MOST_RUNS_TENSORBOARD_SELECTS = 500
SCREENSHOT_DELAY_MILLISECONDS = 1000

OUR_CURVE = element_stopwatch('[data-card-tag][data-drawn-points]:not([data-drawn-points="0"])')
THEIR_EMPTY_CHART = element_stopwatch("scalar-card-component line-chart canvas")
# TensorBoard draws with WebGL in workers, which the document cannot see. Each is therefore started
# behind a preamble that reports the time of its first draw call, before any pixel is filled.
THEIR_CURVE = """
window.firstDrawn = new Promise((resolve) => {
  new BroadcastChannel("drawn").onmessage = ({ data }) => resolve(data - performance.timeOrigin);
});
window.Worker = class extends Worker {
  constructor(url) {
    const source = `
      const context = WebGL2RenderingContext.prototype;
      for (const name of ["drawArrays", "drawElements"]) {
        const draw = context[name];
        context[name] = function (...parameters) {
          new BroadcastChannel("drawn").postMessage(performance.timeOrigin + performance.now());
          context[name] = draw;
          return draw.apply(this, parameters);
        };
      }
      importScripts("${new URL(url, location.href)}");`;
    super(URL.createObjectURL(new Blob([`{${source}}`], { type: "text/javascript" })));
  }
};"""


def measure(settings: Settings) -> Iterator[Row]:
    for workload in settings.workloads:
        draws = race.WORKLOADS[workload][0] <= MOST_RUNS_TENSORBOARD_SELECTS
        stopwatch = THEIR_CURVE if draws else THEIR_EMPTY_CHART
        yield speedup_row(
            f"Page to first chart, `{workload}`",
            ours=time_page("tensorglass", TENSORGLASS, workload, OUR_CURVE, settings.rounds),
            theirs=time_page("tensorboard", TENSORBOARD, workload, stopwatch, settings.rounds),
            target=5,
            note="" if draws else " (empty: no run selected)",
        )


def time_page(name: str, command: list[str], workload: str, stopwatch: str, rounds: int) -> float:
    times = []
    with loaded(command, workload) as server:
        for _ in range(rounds):
            with blank_page() as page:
                page.add_init_script(stopwatch)
                page.goto(server.url, wait_until="commit")
                times.append(page.wait_for_function("window.firstDrawn").json_value() / 1000)
                page.wait_for_timeout(SCREENSHOT_DELAY_MILLISECONDS)
                page.screenshot(path=OUTPUT / "screenshots" / f"{workload}-{name}.png")
    return float(statistics.median(times))
