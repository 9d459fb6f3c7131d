"""Decides whether a condition holds for a step, and says so in a sentence."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

from tensorglass._debugging import values
from tensorglass._debugging.recording import Recording
from tensorglass._debugging.results import Results
from tensorglass._debugging.settings import Allowance, Condition, matches
from tensorglass._debugging.values import BAD, NEGATIVE_INFINITY, POSITIVE_INFINITY, Health
from tensorglass._monitoring.guard import Guard
from tensorglass._monitoring.tensors import is_function

_FIGURES = {
    "min": "minimum",
    "max": "maximum",
    "mean": "mean",
    "std": "standard deviation",
    "norm": "norm",
}


class Checks:
    """For one step. NaN is beyond every bound, or a loss that leaps there would pass."""

    def __init__(
        self,
        results: Results,
        recording: Recording | None,
        allowance: Allowance,
        guard: Guard,
        *,
        is_finite: bool | None,
        is_own_loop: bool,
        logged: Mapping[str, float],
    ) -> None:
        self._results = results
        self._recording = recording
        self._allowance = allowance
        self._guard = guard
        self._is_finite = is_finite
        self._is_own_loop = is_own_loop
        self._logged = logged
        self._faults = BAD & ~NEGATIVE_INFINITY if allowance.negative_infinity else BAD

    def reason_for(self, condition: Condition) -> str | None:
        """None unless it holds."""
        if condition.test == "scalar":
            return next(self._scalars_beyond(condition), None)
        if condition.test == "non_finite":
            return next(self._faulty(condition), None)
        return next(self._tensors_beyond(condition), None)

    def _faulty(self, condition: Condition) -> Iterator[str]:
        if condition.is_among_ops and self._recording is not None and self._recording.origins:
            for tensor in self._recording.tensors:
                if tensor.is_at_fault and matches(condition.name, tensor.name):
                    yield f"{tensor.name} has {values.name_flaws(tensor.flaws)}."
        if condition.is_plain and self._is_finite:
            return
        is_any_bad = False
        for name, flaws in self._flaws(condition):
            is_any_bad = True
            if flaws & self._faults and not self._allowance.covers(name):
                yield f"{name} has {values.name_flaws(flaws)}."
        if condition.is_plain and self._is_finite is not None and not is_any_bad:
            yield "The loss or a gradient has Inf or NaN."

    def _flaws(self, condition: Condition) -> Iterator[tuple[str, int]]:
        """Of the results that are not finite."""
        for name in self._chosen(condition):
            flaws = 0
            with self._guard("check a tensor", name):
                tensor = self._results.tensor(name)
                if tensor is not None and not values.is_finite(tensor):
                    flaws = values.read(tensor).measure().flaws
            if flaws:
                yield name, flaws
        if self._is_own_loop:
            for name, number in self._results.scalars.items():
                if not math.isfinite(number) and matches(condition.name, name):
                    yield name, values.read(number).measure().flaws

    def _chosen(self, condition: Condition) -> list[str]:
        given = self._results.given
        if condition.name:
            return [name for name in given if matches(condition.name, name)]
        if self._is_own_loop:
            # A function there stands for what is too costly to have at every step.
            return [name for name, value in given.items() if not is_function(value)]
        return [name for name in given if not (condition.is_plain and name.startswith("weights/"))]

    def _tensors_beyond(self, condition: Condition) -> Iterator[str]:
        for name, health in self._healths(condition):
            flaws = 0 if self._allowance.covers(name) else health.flaws & self._faults
            figure = _figure(condition.test, health, flaws)
            if figure is not None and (verdict := _compare(figure, condition)):
                yield f"The {_FIGURES[condition.test]} of {name} is {verdict}."

    def _healths(self, condition: Condition) -> Iterator[tuple[str, Health]]:
        if condition.is_among_ops and self._recording is not None:
            for recorded in self._recording.tensors:
                if matches(condition.name, recorded.name):
                    meant = {} if recorded.is_at_fault else _NOTHING_BAD
                    yield recorded.name, recorded.health._replace(**meant)
        for name in self._chosen(condition):
            health = Health()
            with self._guard("check a tensor", name):
                if (tensor := self._results.tensor(name)) is not None:
                    health = values.read(tensor).measure()
            yield name, health

    def _scalars_beyond(self, condition: Condition) -> Iterator[str]:
        for name, number in {**self._logged, **self._results.curves(self._is_own_loop)}.items():
            if matches(condition.name, name) and (verdict := _compare(number, condition)):
                yield f"{name} is {verdict}."


_NOTHING_BAD = {"nan": 0, "negative_infinity": 0, "positive_infinity": 0}


def _figure(test: str, health: Health, flaws: int) -> float | None:
    """As NumPy would give it, had the tensor no bad values but those of `flaws`."""
    low, high = flaws & NEGATIVE_INFINITY, flaws & POSITIVE_INFINITY
    if flaws & values.NAN or (flaws and test == "std") or (low and high and test == "mean"):
        return math.nan
    if test in ("min", "max"):
        ends = [health.min, health.max, -math.inf if low else None, math.inf if high else None]
        return (min if test == "min" else max)((x for x in ends if x is not None), default=None)
    if flaws:
        return -math.inf if low and test == "mean" else math.inf
    if test != "norm":
        return health.mean if test == "mean" else health.std
    if health.mean is None or health.std is None:
        return None
    finite = (health.negative or 0) + (health.zero or 0) + (health.positive or 0)
    return math.sqrt(finite) * math.hypot(health.mean, health.std)


def _compare(number: float, condition: Condition) -> str | None:
    if math.isnan(number):
        return "NaN"
    if condition.above is not None and number > condition.above:
        return f"{number:.6g}, above {condition.above:.6g}"
    if condition.below is not None and number < condition.below:
        return f"{number:.6g}, below {condition.below:.6g}"
    return None
