"""One batch of a call that has run, as the debugger is shown it."""

from __future__ import annotations

import functools
import logging
from typing import Any

import numpy as np

from tensorglass._arrays import to_array
from tensorglass._debugging import CannotReplay
from tensorglass._debugging.recording import Input, Recording
from tensorglass._keras.debug.step_taps import gradient_name
from tensorglass._keras.debug.stepper import Outcome, State, Stepper
from tensorglass._keras.models import IS_KERAS_2
from tensorglass._monitoring.guard import describe_error


class Step:
    """Whatever it takes another run of the step to know is found only when it is asked for."""

    def __init__(self, stepper: Stepper, before: State, batch: Any, is_routine: bool) -> None:
        self.before = before
        self._stepper = stepper
        self._batch = batch
        self._is_routine = is_routine
        self._outcome: Outcome | None = None
        self._failure: CannotReplay | None = None

    @property
    def outcome(self) -> Outcome:
        if self._outcome is None:
            self._outcome = self._repeat(None)
        return self._outcome

    def record(self, recording: Recording) -> None:
        self.take_recorded(recording, self._repeat(recording))

    def take_recorded(self, recording: Recording, outcome: Outcome) -> None:
        self._outcome = outcome
        for name, found in outcome.ids.items():
            if not name.startswith("gradients/") or self._scale == 1:
                recording.has_result(name, found)
        if self._stepper.may_overflow(self.before):
            recording.note(
                f"The backward pass is scaled by {self._stepper.loss_scale(self.before):g}. It is "
                "not judged, as the optimizer skips a step whose gradients overflow."
            )

    def record_updates(self, recording: Recording) -> None:
        """An op for each weight that the optimizer spoils, which it may do by overflow alone."""
        stepper, outcome = self._stepper, self.outcome
        for name, variable in stepper.weights.items():
            gradient = outcome.results.get(gradient_name(name))
            if not is_finite(after := stepper.value(outcome.after, variable)):
                inputs = [
                    Input(outcome.ids.get(name), stepper.value(self.before, variable), name),
                    Input(outcome.ids.get(gradient_name(name)), gradient, gradient_name(name)),
                ]
                update = "update" + name.removeprefix("weights")
                recording.add_op(update, "Update", inputs, [after], pass_="update")

    def results(self, logged_loss: float | None) -> dict[str, Any]:
        found: dict[str, Any] = {"loss": functools.partial(self._loss, logged_loss)}
        for name in self._stepper.weights if self._stepper.is_training else ():
            found[gradient_name(name)] = functools.partial(self._gradient, name)
        for name in self._stepper.weights:
            found[name] = functools.partial(self._weight, name)
        return found

    @functools.cached_property
    def _scale(self) -> float:
        # Keras 2 has undone the scaling by the time that it applies the gradients.
        return 1 if IS_KERAS_2 else self._stepper.loss_scale(self.before)

    def _repeat(self, recording: Recording | None) -> Outcome:
        if self._failure is None:
            try:
                return self._stepper.repeat(self.before, self._batch, recording, self._is_routine)
            except CannotReplay as error:
                self._failure = error
            except Exception as error:
                logging.getLogger("tensorglass").debug("Could not repeat a step", exc_info=error)
                self._failure = CannotReplay(f"running it again raised {describe_error(error)}")
        raise self._failure

    def _shown(self, name: str) -> Any:
        try:
            return self.outcome.results.get(name)
        except CannotReplay:
            return None

    def _loss(self, logged: float | None) -> Any:
        loss = self._shown("loss")
        return logged if loss is None else loss

    def _weight(self, name: str) -> Any:
        return self._stepper.value(self.before, self._stepper.weights[name])

    def _gradient(self, weight_name: str) -> Any:
        gradient = self._shown(gradient_name(weight_name))
        if gradient is None or (
            self._stepper.may_overflow(self.before) and not is_finite(gradient)
        ):
            return None
        return gradient if self._scale == 1 else to_array(gradient) / self._scale


def is_finite(tensor: Any) -> bool:
    return bool(np.isfinite(to_array(tensor)).all())
