"""Many open pages while many runs are being written."""

import asyncio
import csv
import io
import multiprocessing
import random
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from bench import race
from bench.browser import blank_page
from bench.crowd_pages import Page, Tally
from bench.report import Row, duration
from bench.servers import Server, serving
from bench.settings import TENSORGLASS, Settings
from tensorglass import SummaryWriter

PAGES = 200
# The others read only the headers, since the replies come to gigabytes.
PAGES_FOR_ONE_THAT_UNPACKS = 100
RUNS = 100
TAGS = [f"metric{tag}" for tag in range(6)]
EARLIER_STEPS = 2000
STEPS_A_SECOND = 5
SECONDS_A_ROUND = 20
# As many as the dashboard selects at first.
OWN_RUNS = 20
SETTLING_SECONDS = 60
LIMIT_SECONDS = 0.1

Chart = dict[str, Any]


def curves(run: int, steps: int) -> NDArray[np.float32]:
    """By step and tag. Noisy, as a loss is, so that no bucket reduces to its ends."""
    noise = np.random.default_rng(run).normal(0, 0.02, (steps, len(TAGS)))
    return (1 + np.exp(-np.arange(steps) / 1000)[:, None] + noise).astype(np.float32)


def train(logdir: Path, steps: int, pipe: Connection) -> None:
    """Logs the earlier steps, waits to be told, and then logs the rest at the trainers' pace."""
    writers = [SummaryWriter(logdir / f"run{run}") for run in range(RUNS)]
    values = [curves(run, steps).tolist() for run in range(RUNS)]

    def log(run: int, step: int) -> None:
        for tag, value in zip(TAGS, values[run][step], strict=True):
            writers[run].add_scalar(tag, value, step)

    for run in range(RUNS):
        for step in range(EARLIER_STEPS):
            log(run, step)
        writers[run].flush()
    pipe.send(None)
    pipe.recv()
    start = time.monotonic()
    for turn in range((steps - EARLIER_STEPS) * RUNS):
        time.sleep(max(0, start + turn / RUNS / STEPS_A_SECOND - time.monotonic()))
        log(turn % RUNS, EARLIER_STEPS + turn // RUNS)
        writers[turn % RUNS].flush()
    for writer in writers:
        writer.close()
    pipe.send(None)


@dataclass(frozen=True)
class Outcome:
    tally: Tally
    pages_behind: int


async def watch(port: int, views: list[list[Chart]], steps: int, trainer: Connection) -> Outcome:
    tally = Tally()
    pages = [
        Page(port, charts, tally, unpacks=index % PAGES_FOR_ONE_THAT_UNPACKS == 0)
        for index, charts in enumerate(views)
    ]
    tasks: list[asyncio.Task[None]] = []

    def has_points(page: Page, charts: list[Chart], count: int) -> bool:
        return all(page.points[c["tag"]] == dict.fromkeys(c["runs"], count) for c in charts)

    async def until(condition: Callable[[], bool], interval: float) -> None:
        while not condition():
            for task in tasks:
                if task.done():
                    task.result()
            await asyncio.sleep(interval)

    for page, charts in zip(pages, views, strict=True):
        tasks.append(asyncio.create_task(page.run()))
        await until(lambda: has_points(page, charts, EARLIER_STEPS), 0.005)  # noqa: B023 - awaited
    tally.chart_seconds.clear()
    tally.chart_bytes = 0

    trainer.send(None)
    await until(trainer.poll, 0.1)
    # Only what the server announces can bring the pages to the end.
    behind = list(zip(pages, views, strict=True))
    deadline = time.monotonic() + SETTLING_SECONDS

    def has_settled() -> bool:
        behind[:] = [each for each in behind if not has_points(*each, steps)]
        return not behind or time.monotonic() > deadline

    await until(has_settled, 0.5)
    for page in pages:
        page.check_kept_replies()
    return Outcome(tally, len(behind))


def run_pages(port: int, views: list[list[Chart]], steps: int, trainer: Connection) -> Outcome:
    return asyncio.run(watch(port, views, steps, trainer))


def count_wrong_series(server: Server, steps: int) -> int:
    """Compares every point that the server holds with what was logged."""
    expected = {f"run{run}": curves(run, steps) for run in range(RUNS)}
    wrong = 0
    for column, tag in enumerate(TAGS):
        held: dict[str, list[float]] = {run: [] for run in expected}
        with race.LOOPBACK.open(f"{server.url}api/scalars/csv?tag={quote(tag)}") as reply:
            for row in csv.DictReader(io.TextIOWrapper(reply, encoding="utf-8-sig")):
                held[row["run"]].append(float(row["value"]))
        wrong += sum(held[run] != values[:, column].tolist() for run, values in expected.items())
    return wrong


def choose_views(charts: list[Chart]) -> list[list[Chart]]:
    """The same charts for each of the other pages, of as many runs, chosen at random."""
    chance = random.Random(0)
    choices = (chance.sample(range(RUNS), len(charts[0]["runs"])) for _ in range(PAGES - 1))
    return [[chart | {"runs": sorted(runs)} for chart in charts] for runs in choices]


def measure_crowd(shown: int, seconds: int) -> Row:
    """One page is Chromium's. The others take their questions from it."""
    steps = EARLIER_STEPS + seconds * STEPS_A_SECOND
    processes = multiprocessing.get_context("spawn")
    ours, theirs = processes.Pipe()
    with tempfile.TemporaryDirectory() as logdir:

        def train_and_hang_up() -> None:
            with theirs:  # So that a failure ends the waits at the other end.
                train(Path(logdir), steps, theirs)

        threading.Thread(target=train_and_hang_up, daemon=True).start()
        ours.recv()
        with (
            serving(TENSORGLASS, Path(logdir)) as server,
            blank_page() as page,
            ProcessPoolExecutor(1, processes) as pool,
        ):
            server.wait_until(lambda: len(race.get(server.port, "/data/runs")) == RUNS)
            asked: dict[str, Chart] = {}

            def note(request: Any) -> None:
                if request.url.endswith("api/scalars/chart"):
                    asked[request.post_data_json["tag"]] = request.post_data_json

            def wait_until_drawn(points: int) -> None:
                cards = page.locator(f'[data-card-tag][data-drawn-points="{points}"]')
                cards.nth(len(TAGS) - 1).wait_for()

            page.on("request", note)
            page.goto(server.url)
            if shown == RUNS:
                page.get_by_role("button", name="Show all", exact=True).click()
            wait_until_drawn(shown * EARLIER_STEPS)
            page.remove_listener("request", note)
            views = choose_views(list(asked.values()))
            outcome = pool.submit(run_pages, server.port, views, steps, ours).result()
            wait_until_drawn(shown * steps)
            wrong_series = count_wrong_series(server, steps)

    times = outcome.tally.chart_seconds
    slow = statistics.quantiles(times, n=100)[-1]
    age = statistics.median(outcome.tally.ages)
    missed = outcome.tally.faulty_lines + outcome.pages_behind + wrong_series
    what = "each shows all" if shown == RUNS else f"each shows its own {shown}"
    return Row(
        f"{PAGES} pages, {RUNS} runs being written: {what}",
        ours=(
            f"p99 {duration(slow)}, median {duration(statistics.median(times))}, "
            f"slowest {duration(max(times))} of {len(times):,} charts of "
            f"{outcome.tally.chart_bytes / len(times) / 1e6:.1f} MB; "
            f"a chart is replaced at a median age of {duration(age)}; "
            f"{missed or 'no'} lines with a point missed"
        ),
        target=f"p99 under {LIMIT_SECONDS * 1000:.0f} ms; no point missed",
        met=slow < LIMIT_SECONDS and missed == 0,
    )


def measure(settings: Settings) -> Iterator[Row]:
    seconds = settings.rounds * SECONDS_A_ROUND
    yield measure_crowd(OWN_RUNS, seconds)
    yield measure_crowd(RUNS, seconds)
