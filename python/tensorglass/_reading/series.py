"""The values of one run and tag, in the order written."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from tensorglass import _engine

_Value = TypeVar("_Value")

# The engine holds the GIL while it unpacks, so this bounds the wait of other threads and of Ctrl+C.
_POINTS_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False, repr=False)
class Scalars:
    """Four arrays of one length. `wall_time` is in Unix seconds."""

    step: NDArray[np.int64]
    wall_time: NDArray[np.float64]
    value: NDArray[np.float64]
    superseded: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.step)

    def __repr__(self) -> str:
        last = f", last value {self.value[-1]:g}" if len(self) else ""
        return f"<Scalars: {_describe_steps(self.step)}{last}>"


def take_scalars(columns: _engine.ScalarColumns, count: int) -> Scalars:
    """The next `count` points, of which there must be as many."""
    step, superseded = np.empty(count, np.int64), np.empty(count, np.bool_)
    wall_time, value = np.empty(count), np.empty(count)
    for start in range(0, count, _POINTS_AT_ONCE):
        columns.fill(step, wall_time, value, superseded, start, min(count, start + _POINTS_AT_ONCE))
    return Scalars(step, wall_time, value, superseded)


class Series(Sequence[_Value]):
    """A sequence whose values are read from their event files each time that they are asked for.

    `step`, `wall_time` and `superseded` are arrays with an element for each value. A value that
    cannot be read raises ValueError, and leaves the others unharmed.
    """

    def __init__(
        self,
        title: str,
        read: Callable[[int], _Value],
        places: range,
        stamps: tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.bool_]],
    ) -> None:
        self._title = title
        self._read = read
        self._places = places
        self.step, self.wall_time, self.superseded = stamps

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, index: SupportsIndex) -> _Value: ...
    @overload
    def __getitem__(self, index: slice) -> Series[_Value]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> _Value | Series[_Value]:
        if isinstance(index, slice):
            stamps = self.step[index], self.wall_time[index], self.superseded[index]
            return Series(self._title, self._read, self._places[index], stamps)
        position = operator.index(index)
        if not -len(self) <= position < len(self):
            raise IndexError(
                f"There is no value at position {position} of {len(self)}. For a step, call .at()."
            )
        try:
            return self._read(self._places[position])
        except ValueError as error:
            raise ValueError(
                f"Cannot read step {self.step[position]} of the {self._title}: {error}."
            ) from None

    def at(self, step: int) -> _Value:
        """The value logged at that step; the last one, if there are several."""
        (positions,) = np.nonzero(self.step == step)
        if len(positions) == 0:
            raise KeyError(f"Nothing was logged at step {step}, among {_describe_steps(self.step)}")
        return self[int(positions[-1])]

    def __repr__(self) -> str:
        return f"<Series of {self._title}: {_describe_steps(self.step)}>"


def make_series(
    title: str, summaries: _engine.Summaries, read: Callable[[_engine.Summaries, int], _Value]
) -> Series[_Value]:
    step, wall_time, superseded = summaries.stamps()
    stamps = (
        np.frombuffer(step, np.int64),
        np.frombuffer(wall_time, np.float64),
        np.frombuffer(superseded, np.bool_),
    )
    return Series(title, lambda index: read(summaries, index), range(len(stamps[0])), stamps)


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _describe_steps(step: NDArray[np.int64]) -> str:
    if len(step) == 0:
        return "no values"
    first, last = step.min(), step.max()
    span = f" at step {first}" if first == last else f" at steps {first} to {last}"
    return count_of(len(step), "value") + span
