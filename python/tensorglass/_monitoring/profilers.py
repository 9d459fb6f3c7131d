"""Profiles the chosen steps of a JAX loop, of which Monitor hears only after each has run."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from tensorglass._arrays import is_jax_array
from tensorglass._monitoring.guard import Guard
from tensorglass._monitoring.recorders import JaxRecorder
from tensorglass._monitoring.tensors import flatten


class StepProfiler:
    """Does nothing until the loop has shown a JAX array: a library may have imported JAX unused."""

    def __init__(self, is_due: Callable[[int], bool], guard: Guard, first_step: int) -> None:
        self._is_due = is_due
        self._guard = guard
        self._recorder = JaxRecorder(guard)
        self._is_jax_loop = False
        self._is_recording = False
        self._previous = first_step
        self._next = first_step
        # The first step has already run, so the next stands in for it.
        self._is_owed = is_due(first_step)

    def between_steps(self, step: int, *results: Any) -> bool:
        """Ends a profile that is complete. Returns whether to `start` one for the next step."""
        if "jax" not in sys.modules:
            return False
        # A loop may call the monitor only every so many steps.
        self._next = step + (step - self._previous if step > self._previous else 1)
        self._previous = step
        is_due, self._is_owed = self._is_due(self._next) or self._is_owed, False
        if self._is_recording:
            self._recorder.is_worth_saving = True
            if not is_due:
                self.stop()
        if is_due:
            self.notice(results)
        return is_due and self._is_jax_loop

    def notice(self, values: Any) -> None:
        """Looks for JAX arrays. It calls no function, so Monitor also shows it what they gave."""
        if not self._is_jax_loop and "jax" in sys.modules:
            with self._guard("look for JAX arrays"):
                self._is_jax_loop = any(is_jax_array(leaf) for _, leaf in flatten(values))

    def start(self, folder: str) -> None:
        if not self._recorder.is_running:
            self._is_recording = self._recorder.start(folder, self._next)
            # The loop may end here, without the step that was expected.
            self._recorder.is_worth_saving = False

    def stop(self) -> None:
        self._is_recording = False
        self._recorder.stop()
