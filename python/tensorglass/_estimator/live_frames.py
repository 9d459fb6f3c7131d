"""Fills the frames that viewers ask for, from a training session."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorglass._estimator.live_catalog import Catalog, Fetch, Plan

if TYPE_CHECKING:
    from tensorglass._monitoring.live import Frame

MOST_FETCHED_VALUES = 250_000_000
_MOST_SIGNATURES = 12
# Steps vary by themselves, so a fetch is blamed for no more than a slow network would take.
_SLOWEST_BYTES_PER_SECOND = 100e6
_TOO_LARGE = (
    f"The hook fetches at most {MOST_FETCHED_VALUES:,} values of variables, or of sparse "
    "gradients, for a frame. Watch fewer at once, or partition this variable."
)


class Signatures:
    """Bounds the sets of names that are fetched together.

    For each new set TensorFlow optimises the graph again, and keeps the result for good.
    """

    def __init__(self) -> None:
        self._known: list[frozenset[str]] = []

    def choose(self, wanted: Iterable[str], everything: Iterable[str]) -> tuple[list[str], bool]:
        """The names to fetch, which include those wanted, and whether they are a new set."""
        names = frozenset(wanted)
        if names not in self._known and len(self._known) >= _MOST_SIGNATURES:
            wider = [known for known in self._known if known >= names]
            names = min(wider, key=len, default=names.union(everything))
        is_new = names not in self._known
        if is_new:
            self._known.append(names)
        return sorted(names), is_new


class OpenFrame:
    """One frame: add `fetches` to the step's run, then call `finish` or `cancel`."""

    def __init__(self, frame: Frame, plan: Plan, signatures: Signatures) -> None:
        self._frame = frame
        self._wanted: dict[str, Fetch] = {}
        for name in frame.wanted:
            if isinstance(fetch := plan.get(name), Fetch):
                self._wanted[name] = fetch
        self._plan = plan
        self.fetches: dict[str, Any] = {}
        self._is_first_run = False
        if self._wanted:
            possible = {name: fetch for name, fetch in plan.items() if isinstance(fetch, Fetch)}
            names, self._is_first_run = signatures.choose(self._wanted, possible)
            parts = [part for name in names for part in possible[name][:2] if part is not None]
            self.fetches = {part.name: part for part in parts}

    def add_fetched(self, fetched: dict[str, Any], extra_seconds: float) -> None:
        """`extra_seconds` is how much longer the step took than one with no frame."""
        frame = self._frame
        if self.fetches and not self._is_first_run:
            size = sum(np.asarray(fetched[name]).nbytes for name in self.fetches)
            frame.charge(min(max(extra_seconds, 0), size / _SLOWEST_BYTES_PER_SECOND))
        for name in frame.wanted:
            if isinstance(reason := self._plan.get(name), str):
                frame.miss(name, reason)
        room = MOST_FETCHED_VALUES
        for name, (values, indices, shape) in self._wanted.items():
            array = fetched[values.name]
            if indices is not None:
                if (room := room - int(np.prod(shape))) < 0:
                    frame.miss(name, _TOO_LARGE)
                    continue
                with frame.timed():
                    array = _to_dense(array, fetched[indices.name], shape)
            frame.put(name, array)

    def add_variables(self, session: Any, catalog: Catalog, signatures: Signatures) -> None:
        variables, frame = catalog.variables, self._frame
        wanted = [name for name in frame.wanted if name in variables]
        fitting = within_limit({name: variables[name] for name in wanted})
        for name in wanted:
            if name not in fitting:
                frame.miss(name, _TOO_LARGE)
        if not fitting:
            return
        names, is_new = signatures.choose(fitting, _lazily_within_limit(variables))
        started = time.perf_counter()
        values = session.run({name: variables[name] for name in names})
        # The first run pays for preparing the rest, and would pause the viewer for long.
        if not is_new:
            frame.charge(time.perf_counter() - started)
        for name in fitting:
            frame.put(name, values[name])

    def finish(self, step: int) -> None:
        self._frame.end(step)

    def cancel(self) -> None:
        self._frame.cancel()


def within_limit(variables: dict[str, Any]) -> dict[str, Any]:
    """All but the largest. Embeddings that fill several servers would not fit in one worker."""
    fitting, values = {}, 0
    for name, variable in sorted(variables.items(), key=lambda item: _count_values(item[1])):
        values += _count_values(variable)
        if values > MOST_FETCHED_VALUES:
            break
        fitting[name] = variable
    return fitting


def _lazily_within_limit(variables: dict[str, Any]) -> Iterable[str]:
    yield from within_limit(variables)


def _count_values(variable: Any) -> int:
    return int(variable.shape.num_elements() or 0)


def _to_dense(values: Any, indices: Any, shape: tuple[int, ...]) -> Any:
    """A row that the batch used twice has the sum of both."""
    dense = np.zeros(shape, values.dtype)
    np.add.at(dense, indices, values)
    return dense
