"""What live tensors cost a trainer, and how soon they reach the screen."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import tensorglass
from bench.browser import blank_page
from bench.report import Row, duration
from bench.servers import serving
from bench.settings import ROOT, TENSORGLASS, Settings

WARM_UP_SECONDS = 3
SECONDS = 8
MOST_SHARE = 0.05

# Notes each step that the cards show, with the wall time of the frame in which it is drawn.
RECORD_PAINTS = """() => {
  window.paints = new Map();
  new MutationObserver((changes) => {
    const step = Number(changes[0].target.dataset.step);
    requestAnimationFrame(() => window.paints.has(step) || window.paints.set(step, Date.now()));
  }).observe(document.body, { subtree: true, attributeFilter: ["data-step"] });
}"""


@dataclass(frozen=True)
class Watched:
    frames_per_second: float
    # From a step's values to the screen.
    delays: list[float]
    # Of the training thread's time, spent in Monitor.step.
    share: float
    # Steps a second, over those with the same page open but frozen. The browser competes too.
    pace: float

    def cost(self) -> str:
        return (
            f"{self.share:.1%} at {self.frames_per_second:.1f} frames a second; "
            f"steps at {self.pace:.0%} of their pace"
        )


def measure(settings: Settings) -> Iterator[Row]:
    seconds = time_unwatched_step()
    yield Row("`Monitor.step`, unwatched", duration(seconds), "under 5 µs", seconds < 5e-6)

    two = watch(tensors=2, rows=1000, columns=1000, rate=10)
    is_met = two.share < MOST_SHARE and two.frames_per_second > 9.5
    yield Row("Training time lost, 2 million values", two.cost(), "under 5% at 10", is_met)

    whole = watch(tensors=4, rows=2500, columns=2500, rate=10)
    is_met = whole.share < MOST_SHARE and whole.frames_per_second > 0
    yield Row("Training time lost, 25 million values", whole.cost(), "under 5%", is_met)

    one = watch(tensors=1, rows=1000, columns=1000, rate=30)
    rate = one.frames_per_second
    yield Row("Frames a second, 1 million values", f"{rate:.1f}", "30", round(rate) >= 30)
    median, worst = np.median(one.delays), max(one.delays)
    found = f"{duration(float(median))} at the median, {duration(worst)} at worst"
    yield Row("Step to screen, 1 million values", found, "under 150 ms", worst < 0.15)


def time_unwatched_step() -> float:
    """With the channel open, and without the logging that the `hooks` part measures."""
    steps = 500_000
    tensors = {"weights": {f"w{index}": np.zeros((100, 100)) for index in range(100)}}
    with (
        tempfile.TemporaryDirectory() as logdir,
        tensorglass.Monitor(logdir, scalars_every=None, histograms_every=None) as monitor,
    ):
        start = time.perf_counter()
        for step in range(steps):
            monitor.step(step, tensors=tensors)
        return (time.perf_counter() - start) / steps


def watch(tensors: int, rows: int, columns: int, rate: int) -> Watched:
    script = [sys.executable, str(ROOT / "bench/hooks/live_trainer.py")]
    with (
        tempfile.TemporaryDirectory() as logdir,
        serving(TENSORGLASS, Path(logdir)) as server,
        blank_page() as page,
        subprocess.Popen(
            [*script, logdir, str(tensors), str(rows), str(columns)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as trainer,
    ):
        page.goto(f"{server.url}#view=live&fps={rate}")
        page.locator("[data-tensor][data-step]").nth(tensors - 1).wait_for()
        time.sleep(WARM_UP_SECONDS)
        page.evaluate(RECORD_PAINTS)
        start = time.time()
        time.sleep(SECONDS)
        paints = page.evaluate("[...window.paints]")
        end = time.time()
        page.get_by_role("button", name="Freeze").click()
        time.sleep(1 + SECONDS / 2)
        ready, inside = np.array(json.loads(trainer.communicate()[0])).T

    watched = (start <= ready) & (ready < end)
    frozen = ready > end + 1
    times = [milliseconds / 1000 for _, milliseconds in paints]
    return Watched(
        frames_per_second=(len(times) - 1) / (times[-1] - times[0]),
        delays=[shown - ready[step] for (step, _), shown in zip(paints, times, strict=True)],
        share=float(inside[watched].sum() / (end - start)),
        pace=float(np.diff(ready[frozen]).mean() / np.diff(ready[watched]).mean()),
    )
