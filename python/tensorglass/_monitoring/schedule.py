"""Decides at which steps a hook does each kind of work."""

from __future__ import annotations

import bisect
import math
import numbers
import re
import time
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, Literal, Union

# A number of steps, a time such as "30s" or "5m", or None for never.
Interval = Union[int, str, timedelta, None]
# "early" is the third step that the hook sees: the first ones compile and warm up.
Steps = Union[Literal["early"], int, Iterable[int], None]

_EARLY_STEP = 3
_SECONDS_PER_UNIT = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600}


class Every:
    """Is due at the first step, then at each multiple of N steps or after each N seconds.

    A step that jumps over a multiple is due in its place.
    """

    def __init__(self, interval: Interval, name: str) -> None:
        self._steps = 0
        self._seconds = 0.0
        # Steps in this range are not due. An interval in seconds leaves it empty.
        self._quiet_from: float = 0
        self._quiet_until: float = 0
        self._next_time = -math.inf
        if interval is None:
            self._quiet_from, self._quiet_until = -math.inf, math.inf
        elif _is_integer(interval) and interval > 0:  # type: ignore[operator]
            self._steps = int(interval)  # type: ignore[arg-type]
        else:
            self._seconds = to_seconds(interval)
            if not self._seconds > 0:
                raise ValueError(
                    f"{name} is a number of steps above 0, a time such as '30s', or None for "
                    f"never; not {interval!r}."
                )

    def take(self, step: int) -> bool:
        """Whether the step is due. If so, it counts as done."""
        if self._quiet_from <= step < self._quiet_until:
            return False
        if self._steps:
            self._quiet_from = step - step % self._steps
            self._quiet_until = self._quiet_from + self._steps
            return True
        now = time.monotonic()
        if now < self._next_time:
            return False
        self._next_time = now + self._seconds
        return True


class Chosen:
    """Is due at chosen steps and at an interval. A step that jumps over one takes its place."""

    def __init__(self, steps: Steps, name: str, every: Every | None = None) -> None:
        self._is_early = isinstance(steps, str) and steps == "early"
        self._steps = [] if self._is_early else _to_sorted_steps(steps, name)
        self._every = every
        self._seen = 0
        self._previous: int | None = None

    def take(self, step: int) -> bool:
        self._seen += 1
        # An interval's first step only starts it.
        is_due = self._every is not None and self._every.take(step) and self._seen > 1
        if self._is_early:
            return is_due or self._seen == _EARLY_STEP
        # Steps from before a restart, which this hook never saw, are not made up for.
        after = step - 1 if self._previous is None or step < self._previous else self._previous
        self._previous = step
        return is_due or bisect.bisect(self._steps, after) < bisect.bisect(self._steps, step)


def to_seconds(interval: object) -> float:
    """0 for what is no time."""
    if isinstance(interval, timedelta):
        return interval.total_seconds()
    match = isinstance(interval, str) and re.fullmatch(r"\s*(\d*\.?\d+)\s*([a-z]+)\s*", interval)
    return float(match[1]) * _SECONDS_PER_UNIT.get(match[2], 0) if match else 0


def _is_integer(value: object) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def _to_sorted_steps(steps: object, name: str) -> list[int] | range:
    if steps is None:
        return []
    if isinstance(steps, range):
        return steps if steps.step > 0 else steps[::-1]
    chosen: list[Any] = list(steps) if isinstance(steps, Iterable) else [steps]
    if not all(map(_is_integer, chosen)):
        raise ValueError(
            f"{name} is a step, a list or range of steps, 'early' or None; not {steps!r}."
        )
    return sorted(map(int, chosen))
