"""All scalars as a frame with a column for each tag."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tensorglass._reading.catalog import natural_key
from tensorglass._reading.series import Scalars

if TYPE_CHECKING:
    import pandas as pd

Integers = NDArray[np.int64]


def wide_frame(runs: dict[str, dict[str, Scalars]]) -> pd.DataFrame:
    """Takes the series of each run by tag. pandas' own pivot is several times slower."""
    import pandas as pd

    tags = sorted({tag for series in runs.values() for tag in series}, key=natural_key)
    column_of = {tag: column for column, tag in enumerate(tags)}
    steps = [_row_steps(list(series.values())) for series in runs.values()]
    lengths = np.array([len(run_steps) for run_steps in steps], np.int64)

    cells = np.full((len(tags), lengths.sum()), np.nan)
    for series, run_steps, start in zip(runs.values(), steps, lengths.cumsum() - lengths):
        for tag, points in series.items():
            rows = start + run_steps.searchsorted(points.step) + _count_earlier(points.step)
            cells[column_of[tag], rows] = points.value

    run_of_row = pd.Categorical.from_codes(np.arange(len(runs)).repeat(lengths), pd.Index(runs))
    step_of_row = np.concatenate([np.empty(0, np.int64), *steps])
    index = pd.MultiIndex.from_arrays([run_of_row, step_of_row], names=["run", "step"])
    return pd.DataFrame(cells.T, index, tags, copy=False)


def _row_steps(series: list[Scalars]) -> Integers:
    """In order, each as often as any one tag logged it, so that every point has a cell."""
    steps = np.concatenate([points.step for points in series])
    earlier = np.concatenate([_count_earlier(points.step) for points in series])
    order = steps.argsort(kind="stable")
    steps, earlier = steps[order], earlier[order]
    is_first = np.ones(len(steps), np.bool_)
    is_first[1:] = steps[1:] != steps[:-1]
    firsts = np.flatnonzero(is_first)
    return steps[firsts].repeat(np.maximum.reduceat(earlier, firsts) + 1)


def _count_earlier(steps: Integers) -> Integers:
    """For each point, the number before it at the same step."""
    earlier = np.zeros(len(steps), np.int64)
    if np.any(steps[1:] <= steps[:-1]):
        order = steps.argsort(kind="stable")
        ordered = steps[order]
        earlier[order] = np.arange(len(steps)) - ordered.searchsorted(ordered)
    return earlier
