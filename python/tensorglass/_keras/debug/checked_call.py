"""Runs one call of the train or test function, and shows the debugger its batches."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tensorglass._debugging import CannotReplay
from tensorglass._keras.debug.logs import Logs
from tensorglass._keras.debug.step import Step, is_finite
from tensorglass._keras.debug.stepper import Call, State, Stepper

if TYPE_CHECKING:
    from tensorglass._debugging.recording import Recording
    from tensorglass._debugging.watch import Watch


class CheckedCall:
    """With `steps_per_execution` a call has several batches, and no state between them.

    If there is something to see, they are run again one by one.
    """

    def __init__(self, stepper: Stepper, call: Call, logs: Logs, watch: Watch) -> None:
        self._stepper = stepper
        self._call = call
        self._logs = logs
        self._watch = watch
        self._is_routine = watch.needs_results or call.size > 1
        self._is_recorded = False
        # The furthest step whose state is known.
        self._step: Step | None = None
        self._index = 0

    def run(self, function: Any) -> Any:
        recording = self._watch.recording if self._call.size == 1 else None
        result, outcome = self._stepper.run(function, self._call, recording)
        if recording is not None and outcome is not None:
            self._is_recorded = True
            self._step_at(0).take_recorded(recording, outcome)
        return result

    def can_wait(self, function: Any) -> bool:
        """Whether the check may come after the next call has begun."""
        watch = self._watch
        is_only_armed = all(each.is_plain and not each.viewer for each in watch.conditions)
        return is_only_armed and watch.may_replay and self._stepper.runs_ahead(function)

    def is_suspect(self, result: Any) -> bool:
        stepper = self._stepper
        return self._watch.checks_finite and not (
            math.isfinite(stepper.sum_updated(result))
            and self._logs.has_finite_loss(stepper.logs(result))
            and not stepper.hides_bad_gradients(self._call.before)
        )

    def under(self, watch: Watch) -> CheckedCall:
        """The same call for another watch, as a watch ends when the next begins."""
        return CheckedCall(self._stepper, self._call, self._logs, watch)

    def check(self, result: Any, step: int, begin_step: Callable[[int], Watch | None]) -> None:
        """May wait, or raise BreakError."""
        stepper, logs = self._stepper, self._stepper.logs(result)
        watch: Watch | None = self._watch
        is_suspect = self.is_suspect(result)
        last, stride = self._call.size - 1, int(stepper.is_training)
        if is_suspect or self._watch.recording is not None or self._watch.needs_results:
            for index in range(last):
                try:
                    outcome = self._step_at(index).outcome
                except CannotReplay:
                    break
                if watch is not None:
                    self._end(watch, index, step + stride * index, outcome.logs, outcome.after)
                watch = begin_step(step + stride * (index + 1))
        if watch is not None:
            after = stepper.state_after(result) if is_suspect else None
            self._end(watch, last, step + stride * last, logs, after)

    def take_back(self) -> None:
        """To before the step that was stopped."""
        self._stepper.restore(self._call.before if self._step is None else self._step.before)

    def _step_at(self, index: int) -> Step:
        if self._step is None:
            self._step = self._make_step(self._call.before)
        while self._index < index:
            before = self._step.outcome.after
            self._index += 1
            self._step = self._make_step(before)
        return self._step

    def _make_step(self, before: State) -> Step:
        return Step(self._stepper, before, self._call.batch(self._index), self._is_routine)

    def _end(self, watch: Watch, index: int, step: int, logs: Any, after: State | None) -> None:
        """`after` is None if the whole call is known to be finite."""
        stepper = self._stepper
        verdict: bool | None = True
        spoils_weights = False
        if watch.checks_finite and after is not None:
            spoils_weights = not all(is_finite(stepper.value(after, v)) for v in stepper.updated)
            verdict = self._logs.judge(logs)
            if spoils_weights:
                verdict = False
            elif verdict and stepper.hides_bad_gradients(self._call.before):
                verdict = None
        # The next steps will be as hard to judge.
        self._is_routine = self._is_routine or verdict is None
        # As when a training that was told to go on stays spoilt.
        is_old_news = not (watch.may_replay or watch.recording or watch.needs_results)

        def record(recording: Recording) -> None:
            if not (self._is_recorded and recording is watch.recording):
                self._step_at(index).record(recording)
            if spoils_weights:
                self._step_at(index).record_updates(recording)

        def results() -> dict[str, Any]:
            if verdict is None or not is_old_news:
                with contextlib.suppress(CannotReplay):
                    return self._step_at(index).results(self._logs.loss(logs))
            return {"loss": self._logs.loss(logs)}

        if watch.recording is not None:
            try:
                record(watch.recording)
            except CannotReplay as error:
                watch.recording.note(f"The step's ops are missing, as {error}.")
        watch.end(
            step=step,
            is_finite=verdict,
            results=results,
            scalars=lambda: self._logs.scalars(logs),
            replay=record,
        )
