"""Samples the machine's processors and memory on a thread, so that a stuck step is seen too."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable

from tensorglass._monitoring.guard import Guard
from tensorglass._monitoring.nvml import Gpus

_MEGABYTE = 1e6


class SystemSampler:
    """Hands `write` the scalars under "system/" at each interval, and once more when stopped."""

    def __init__(
        self, seconds: float, write: Callable[[dict[str, float]], None], guard: Guard
    ) -> None:
        self._seconds = seconds
        self._write = write
        self._guard = guard
        self._stopping = threading.Event()
        self._last_times = _ProcessorTimes()
        self._thread = threading.Thread(target=self._run, name="tensorglass-system", daemon=True)
        self._thread.start()

    def ask_to_stop(self) -> None:
        self._stopping.set()

    def stop(self) -> None:
        self.ask_to_stop()
        # A driver that hangs must not hold up the end of training.
        self._thread.join(timeout=5)

    def _run(self) -> None:
        gpus = None
        with self._guard("open NVML for GPU metrics"):
            gpus = Gpus.open()
        is_last = False
        while not is_last:
            is_last = self._stopping.wait(self._seconds)
            scalars: dict[str, float] = {}
            with self._guard("read the system's metrics"):
                scalars.update(self._processors())
                scalars.update(_memory())
                scalars.update(gpus.sample() if gpus else {})
            with self._guard("write the system's metrics"):
                self._write({f"system/{name}": value for name, value in scalars.items()})

    def _processors(self) -> dict[str, float]:
        before, now = self._last_times, _ProcessorTimes()
        self._last_times = now
        # 100 is one core for the process, and all cores for the machine.
        shares = {"process_cpu_percent": 100 * (now.own - before.own) / (now.clock - before.clock)}
        if now.total > before.total:
            shares["cpu_percent"] = 100 * (now.busy - before.busy) / (now.total - before.total)
        return shares


class _ProcessorTimes:
    def __init__(self) -> None:
        self.clock = time.monotonic()
        self.own = time.process_time()
        with open("/proc/stat") as file:
            # The columns after these eight count guests' time a second time.
            ticks = [int(column) for column in file.readline().split()[1:9]]
        idle, waiting = ticks[3:5]
        self.total = sum(ticks)
        self.busy = self.total - idle - waiting


def _memory() -> dict[str, float]:
    with open("/proc/meminfo") as file:
        kibibytes = {name: int(size) for name, size, *_ in map(str.split, file)}
    with open("/proc/self/statm") as file:
        resident_pages = int(file.read().split()[1])
    used = kibibytes["MemTotal:"] - kibibytes["MemAvailable:"]
    return {
        "memory_percent": 100 * used / kibibytes["MemTotal:"],
        "process_memory_mb": resident_pages * os.sysconf("SC_PAGE_SIZE") / _MEGABYTE,
    }
