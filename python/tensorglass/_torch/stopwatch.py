"""Divides a step's time among its ops, so that no moment counts twice."""

from __future__ import annotations

import time
from dataclasses import dataclass

import torch


@dataclass(eq=False)
class Cost:
    # On the clock of time.perf_counter_ns. None until it has run.
    start: int | None = None
    nanos: int = 0
    allocated_bytes: int = 0

    def take_time_of(self, other: Cost) -> None:
        if other.start is not None:
            self.start = other.start if self.start is None else min(self.start, other.start)
        self.nanos += other.nanos
        other.start, other.nanos = None, 0


class Stopwatch:
    """Charges the time from `resume` to `pause` to the latest cost that is still open.

    The tracer does its own work while paused. An accelerator works behind the host's back, so
    each pause waits for it.
    """

    def __init__(self) -> None:
        self._open: list[Cost] = []
        self._accelerators: set[torch.device] = set()
        self._since: int | None = None
        self._epoch = time.time_ns() - time.perf_counter_ns()

    def include(self, device: torch.device) -> None:
        if device.type not in ("cpu", "meta"):
            self._accelerators.add(device)

    def pause(self) -> None:
        for device in tuple(self._accelerators):
            _wait_for(device)
        since, self._since = self._since, None
        if since is not None and self._open:
            cost = self._open[-1]
            cost.nanos += time.perf_counter_ns() - since
            cost.start = since if cost.start is None else cost.start

    def resume(self) -> None:
        self._since = time.perf_counter_ns()

    def open(self, cost: Cost) -> None:
        self._open.append(cost)

    def close(self, cost: Cost) -> None:
        if cost in self._open:
            self._open.remove(cost)

    def close_all_but(self, kept: Cost | None) -> None:
        """For those that an exception left open."""
        self._open = [cost for cost in self._open if cost is kept]

    def to_wall_micros(self, moment: int) -> int:
        return (self._epoch + moment) // 1000


def _wait_for(device: torch.device) -> None:
    backend = getattr(torch, device.type, None)
    if device.type == "cuda":
        # Not for the whole device, where DDP's communication runs beside the computation.
        torch.cuda.current_stream(device).synchronize()
    elif backend is not None and hasattr(backend, "synchronize"):
        backend.synchronize()
