"""From a record's flush to the frame in which the page has drawn it."""

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from bench import race
from bench.browser import blank_page
from bench.report import Row, duration
from bench.servers import serving
from bench.settings import TENSORBOARD, TENSORGLASS, Settings

TAG = "loss"
FLUSHES_A_ROUND = 10
LIMIT_SECONDS = 0.250

# Leaves a promise of the wall time at which the card next holds more points than it does now.
STOPWATCH = """(card) => {
  const before = Number(card.dataset.drawnPoints);
  window.grown = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (Number(card.dataset.drawnPoints) <= before) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(Date.now()));
    });
    observer.observe(card, { attributeFilter: ["data-drawn-points"] });
  });
}"""


class Trainer:
    def __init__(self, logdir: Path, writer: RecordWriter) -> None:
        self.logdir = logdir
        self.steps = 0
        self._writer = writer
        writer.write(Event(wall_time=time.time(), file_version="brain.Event:2").SerializeToString())
        self.log_point()

    def log_point(self) -> float:
        """Returns the wall time just before the write."""
        event = Event(wall_time=time.time(), step=self.steps)
        event.summary.value.add(tag=TAG, simple_value=1 / (self.steps + 1))
        self._writer.write(event.SerializeToString())
        self._writer.flush()
        self.steps += 1
        return float(event.wall_time)


@contextmanager
def training() -> Iterator[Trainer]:
    with (
        tempfile.TemporaryDirectory() as logdir,
        Path(logdir, "events.out.tfevents.1.bench").open("wb") as file,
    ):
        yield Trainer(Path(logdir), RecordWriter(file))


def measure(settings: Settings) -> Iterator[Row]:
    ours = time_tensorglass(settings.rounds * FLUSHES_A_ROUND)
    theirs = statistics.median(time_tensorboard(settings.rounds))
    yield Row(
        "Flushed point to page",
        ours=f"median {duration(statistics.median(ours))}; worst {duration(max(ours))}",
        theirs=f"{duration(theirs)} to its route; the page waits for a reload",
        target=f"worst under {LIMIT_SECONDS * 1000:.0f} ms",
        met=max(ours) < LIMIT_SECONDS,
    )


def time_tensorglass(flushes: int) -> list[float]:
    times = []
    with (
        training() as trainer,
        serving(TENSORGLASS, trainer.logdir) as server,
        blank_page() as page,
    ):
        server.wait_until(lambda: race.get(server.port, "/data/runs"))
        page.goto(server.url)
        for _ in range(flushes):
            page.locator(f'[data-card-tag="{TAG}"][data-drawn-points]').evaluate(STOPWATCH)
            # Uneven pauses, so that the flushes do not fall in step with a timer.
            time.sleep(random.uniform(0.05, 0.5))
            flushed = trainer.log_point()
            times.append(page.wait_for_function("window.grown").json_value() / 1000 - flushed)
    return times


def time_tensorboard(flushes: int) -> list[float]:
    reload_seconds = 5
    times = []
    with training() as trainer, serving(TENSORBOARD, trainer.logdir) as server:

        def is_current() -> bool:
            points = race.get(server.port, "/data/plugin/scalars/scalars", run=".", tag=TAG)
            return len(points) == trainer.steps

        server.wait_until(is_current)
        for index in range(flushes):
            # The flushes are spread evenly over its reload cycle.
            time.sleep(reload_seconds * (index + 0.5) / flushes)
            flushed = trainer.log_point()
            server.wait_until(is_current, interval=0.02)
            times.append(time.time() - flushed)
    return times
