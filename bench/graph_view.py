"""From opening the page on a large graph to its top level, and the frames while it is dragged.

Each round has a new server, which has found the graph but not yet been asked for it, and a new
browser. Screenshots in build/bench/screenshots show each graph before the drag.
"""

import itertools
import math
import statistics
from collections.abc import Callable, Iterator

from playwright.sync_api import Page

from bench import graph_logs, race
from bench.browser import blank_page, element_stopwatch
from bench.report import Row, duration
from bench.servers import serving
from bench.settings import LOGS, OUTPUT, TENSORGLASS, Settings

GRAPHS: dict[str, Callable[[], graph_logs.TracedGraph]] = {
    "transformer": lambda: graph_logs.transformer(100_000),
    "chain": lambda: graph_logs.chain(50_000),
}
OPEN_LIMIT_SECONDS = 2.0
# At 60 Hz, a frame this long means that more than one in a row was dropped.
FRAME_LIMIT_SECONDS = 0.034
SETTLE_MILLISECONDS = 1000
DRAG_MOVES = 120
DRAG_RADIUS = 150

RECORD_FRAMES = """() => {
  window.frameTimes = [];
  const record = (time) => {
    window.frameTimes.push(time);
    requestAnimationFrame(record);
  };
  requestAnimationFrame(record);
}"""


def measure(settings: Settings) -> Iterator[Row]:
    for name, generate in GRAPHS.items():
        traced = generate()
        traced.write(LOGS / name)
        what = f"`{name}` of {len(traced.graph.node):,} nodes"
        rounds = [open_and_drag(name) for _ in range(settings.rounds)]
        opening = statistics.median(seconds for seconds, _ in rounds)
        yield Row(
            f"Page to top level, {what}",
            ours=duration(opening),
            target=f"under {OPEN_LIMIT_SECONDS:.0f} s",
            met=opening < OPEN_LIMIT_SECONDS,
        )
        frames = [frame for _, own in rounds for frame in own]
        slow = statistics.quantiles(frames, n=20)[-1]
        yield Row(
            f"Frame while panning, {what}",
            ours=f"median {duration(statistics.median(frames))}; p95 {duration(slow)}",
            target=f"p95 under {FRAME_LIMIT_SECONDS * 1000:.0f} ms",
            met=slow < FRAME_LIMIT_SECONDS,
        )


def open_and_drag(name: str) -> tuple[float, list[float]]:
    with serving(TENSORGLASS, LOGS / name) as server, blank_page() as page:
        server.wait_until(lambda: race.get(server.port, "/data/runs"))
        page.add_init_script(element_stopwatch("[data-graph-drawn]"))
        page.goto(f"{server.url}#view=graphs", wait_until="commit")
        opening = page.wait_for_function("window.firstDrawn").json_value() / 1000
        page.wait_for_timeout(SETTLE_MILLISECONDS)
        page.screenshot(path=OUTPUT / "screenshots" / f"{name}-tensorglass.png")
        return opening, time_drag(page)


def time_drag(page: Page) -> list[float]:
    """The length of each frame while the pointer drags the graph round most of a circle."""
    surface = page.locator("[data-graph-surface]")
    box = surface.bounding_box()
    if box is None:
        raise SystemExit("the graph is not visible")
    before = surface.screenshot()

    def move_to(angle: float) -> None:
        page.mouse.move(
            box["x"] + box["width"] / 2 + DRAG_RADIUS * math.cos(angle),
            box["y"] + box["height"] / 2 + DRAG_RADIUS * math.sin(angle),
        )

    move_to(0)
    page.mouse.down()
    page.evaluate(RECORD_FRAMES)
    for move in range(DRAG_MOVES):
        move_to(1.5 * math.pi * move / DRAG_MOVES)
    times = page.evaluate("window.frameTimes")
    page.mouse.up()
    if surface.screenshot() == before:
        raise SystemExit("dragging did not move the graph")
    return [(later - earlier) / 1000 for earlier, later in itertools.pairwise(times)]
