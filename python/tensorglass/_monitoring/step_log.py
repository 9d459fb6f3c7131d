"""Turns the values that a loop hands in into curves and histograms."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from tensorglass._arrays import to_number
from tensorglass._monitoring import tensors as measure
from tensorglass._monitoring.guard import Guard
from tensorglass._writing.summary_writer import SummaryWriter


class Due(NamedTuple):
    scalars: bool
    histograms: bool


class Owner(Protocol):
    """What the log needs of its monitor."""

    @property
    def writer(self) -> SummaryWriter: ...
    def _notice(self, leaves: dict[str, Any]) -> None: ...


class StepLog:
    def __init__(self, owner: Owner, guard: Guard) -> None:
        self._owner = owner
        self._guard = guard
        self._rate_since: tuple[int, float] | None = None
        # The step of the latest scalars, and for each tag whether a break wrote it out of turn.
        self._written: tuple[int, dict[str, bool]] | None = None

    def record(
        self, step: int, due: Due, tensors: Any, scalars: Any, paused_seconds: float
    ) -> dict[str, Any]:
        """Returns the tensors by name. `paused_seconds` are those since the training began."""
        values = self._rate(step, paused_seconds) if due.scalars else {}
        norms = {}
        leaves = self.leaves(tensors, "tensors") if due.scalars or due.histograms else {}
        for name, tensor in leaves.items():
            if measure.is_function(tensor):
                continue
            with self._guard("log a tensor", name):
                if measure.is_scalar(tensor):
                    values[name] = to_number(tensor)
                    continue
                if due.scalars:
                    norms[name] = measure.norm_of(tensor)
                if due.histograms and not measure.is_empty(tensor):
                    self._owner.writer.add_histogram(name, measure.to_magnitudes(tensor), step)
        if not due.scalars:
            return leaves
        values.update(self.numbers(scalars))
        with self._guard("write scalars"):
            self.log(step, {**measure.norm_scalars(norms), **values}, is_early=False)
        return leaves

    def log(self, step: int, scalars: Mapping[str, float], is_early: bool) -> None:
        """A tag that is written early at a step is written only once there."""
        if self._written is None or self._written[0] != step:
            self._written = (step, {})
        written = self._written[1]
        fresh = {
            tag: value
            for tag, value in scalars.items()
            if tag not in written or not (is_early or written[tag])
        }
        self._owner.writer.log(fresh, step)
        written.update(dict.fromkeys(fresh, is_early))

    def numbers(self, scalars: Any) -> dict[str, float]:
        numbers = {}
        for name, scalar in self.leaves(scalars, "scalars").items():
            with self._guard("log a scalar", name):
                value = scalar() if measure.is_function(scalar) else scalar
                numbers.update(
                    {path: to_number(leaf) for path, leaf in measure.flatten(value, name)}
                )
        return numbers

    def leaves(self, tree: Any, default_name: str) -> dict[str, Any]:
        leaves: dict[str, Any] = {}
        with self._guard(f"read the {default_name}"):
            found = measure.flatten(tree() if measure.is_function(tree) else tree)
            leaves.update((name or default_name, leaf) for name, leaf in found)
        self._owner._notice(leaves)
        return leaves

    def _rate(self, step: int, paused_seconds: float) -> dict[str, float]:
        now = time.monotonic() - paused_seconds
        since, self._rate_since = self._rate_since, (step, now)
        if since is None or step <= since[0]:
            return {}
        return {"steps_per_second": (step - since[0]) / (now - since[1])}

    def restart(self) -> None:
        self._rate_since = self._written = None
