"""Shows a training session's tensors to live viewers."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tensorglass._estimator.dataflow import Dataflow
from tensorglass._estimator.live_catalog import Catalog, Plan, Published
from tensorglass._estimator.live_frames import OpenFrame, Signatures
from tensorglass._estimator.step_tensors import StepTensors
from tensorglass._monitoring.guard import Guard

if TYPE_CHECKING:
    from tensorglass._monitoring.live import Live

_TASK = "show live tensors"


class LiveKind:
    """What is known of one kind of run."""

    def __init__(self) -> None:
        self.plan: Plan = {}
        self.signatures = Signatures()
        # The user's tensors that the plan was made for. No value of those until there is a plan.
        self.planned_for: object = self
        self.plain_seconds = 0.0


class LiveSession:
    def __init__(self, flow: Dataflow, live: Live, published: Published, guard: Guard) -> None:
        self._flow = flow
        self._live = live
        self._guard = guard
        self._catalog = Catalog(flow, live, published)
        self._variable_signatures = Signatures()
        self._frame: OpenFrame | None = None
        self._kind = LiveKind()
        self._started = 0.0
        self._seconds = 0.0

    def before_step(
        self, step: int, kind: LiveKind, analyse: Callable[[], tuple[set[Any], set[str]]]
    ) -> dict[str, Any] | None:
        """What to fetch with the step, by the tensors' names, or None if no frame is due."""
        if self._frame is not None:
            self.cancel()
        if kind.planned_for is not (users := self._catalog.users_tensors()):
            kind.planned_for = users
            with self._guard(_TASK):
                kind.plan = self._catalog.plan(StepTensors(self._flow, *analyse()))
        # It has not run yet, and never will if the input has ended.
        if (frame := self._live.begin_frame(step - 1)) is not None:
            with self._guard(_TASK), frame.timed():
                self._frame = OpenFrame(frame, kind.plan, kind.signatures)
            if self._frame is None:
                frame.cancel()
        self._kind, self._started = kind, time.perf_counter()
        return None if self._frame is None else self._frame.fetches

    def after_step(self) -> bool:
        """Whether there is a frame to `finish`."""
        self._seconds = time.perf_counter() - self._started
        if self._frame is None:
            self._kind.plain_seconds = self._seconds
        return self._frame is not None

    def finish(self, session: Any, fetched: dict[str, Any], step: int) -> None:
        frame, self._frame = self._frame, None
        if frame is None:
            return
        with self._guard(_TASK):
            frame.add_fetched(fetched, self._seconds - self._kind.plain_seconds)
        with self._guard(_TASK):
            frame.add_variables(session, self._catalog, self._variable_signatures)
        frame.finish(step)

    def cancel(self) -> None:
        """For a step that raised, as the last does when the input ends."""
        if self._frame is not None:
            self._frame.cancel()
        self._frame = None

    def end(self, step: int) -> None:
        """Tells viewers the last step."""
        self.cancel()
        if (frame := self._live.begin_frame(step)) is not None:
            frame.cancel()
