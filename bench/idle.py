"""The processor time of a server that has loaded `sweep`, while nothing changes."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from bench.report import Row
from bench.servers import loaded
from bench.settings import TENSORBOARD, TENSORGLASS, Settings

SETTLE_SECONDS = 2
SECONDS_A_ROUND = 10


def measure(settings: Settings) -> Iterator[Row]:
    seconds = settings.rounds * SECONDS_A_ROUND
    theirs = idle_share(TENSORBOARD, seconds)
    for mode, flags in (("notified", []), ("`--poll`", ["--poll"])):
        ours = idle_share([*TENSORGLASS, *flags], seconds)
        yield Row(
            f"Idle processor use, `sweep`, {mode}",
            ours=f"{ours:.2%}",
            theirs=f"{theirs:.2%}",
            target="under 1% of a core",
            met=ours < 0.01,
        )


def idle_share(command: list[str], seconds: float) -> float:
    with loaded(command, "sweep") as server:
        time.sleep(SETTLE_SECONDS)
        before = processor_seconds(server.process.pid)
        time.sleep(seconds)
        return (processor_seconds(server.process.pid) - before) / seconds


def processor_seconds(pid: int) -> float:
    """User and system time of a process and its descendants, added up."""
    fields_after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks = int(fields_after_name[11]) + int(fields_after_name[12])
    listings = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for listing in listings for child in listing.read_text().split()]
    return ticks / os.sysconf("SC_CLK_TCK") + sum(map(processor_seconds, children))
