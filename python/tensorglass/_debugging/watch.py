"""What a hook is to do about one step, and its report on that step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tensorglass._debugging.recording import Recording
from tensorglass._debugging.results import Fetch
from tensorglass._debugging.settings import Condition, matches


class CannotReplay(Exception):  # noqa: N818 - It is an answer, and no error.
    """Its message is a clause that says why the step cannot be run again."""

    def __init__(self, clause: str, *, offers_ops: bool = True) -> None:
        """`offers_ops` is False where check="ops" would not help either."""
        super().__init__(clause)
        self.offers_ops = offers_ops


class Report(NamedTuple):
    step: int
    is_finite: bool | None
    results: Fetch
    scalars: Fetch
    replay: Callable[[Recording], object] | None
    is_updated: bool
    is_own_loop: bool


class Watch:
    def __init__(
        self,
        step: int,
        mode: str,
        conditions: Sequence[Condition],
        recording: Recording | None,
        may_replay: bool,
        conclude: Callable[[Watch, Report], None],
    ) -> None:
        self.step = step
        self.mode = mode
        self.conditions = conditions
        # Set if the step must be recorded op by op as it runs.
        self.recording = recording
        # Whether to keep the step's inputs and random state.
        self.may_replay = may_replay
        # Whether `end` would use `is_finite`.
        self.checks_finite = any(each.is_plain for each in conditions)
        self._names = [
            each.name for each in conditions if each.test != "scalar" and not each.is_plain
        ]
        # Whether conditions look at results besides that. `wants` tells at which.
        self.needs_results = bool(self._names)
        self._conclude = conclude

    def wants(self, name: str) -> bool:
        return any(matches(pattern, name) for pattern in self._names)

    def end(
        self,
        step: int | None = None,
        *,
        is_finite: bool | None = None,
        results: Fetch = None,
        scalars: Fetch = None,
        replay: Callable[[Recording], object] | None = None,
        is_updated: bool = False,
        is_own_loop: bool = False,
    ) -> None:
        """Checks the step, and then blocks while paused, raises BreakError or returns.

        With `is_own_loop` the results are whatever the caller's loop handed in: "nan" then covers
        all of them and the scalars, and their source is the caller's line.
        """
        step = self.step if step is None else step
        self._conclude(
            self, Report(step, is_finite, results, scalars, replay, is_updated, is_own_loop)
        )
