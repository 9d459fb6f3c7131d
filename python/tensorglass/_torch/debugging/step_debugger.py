"""Decides when a PyTorch model's steps begin and end for the debugger, and checks them."""

from __future__ import annotations

import sys
import weakref
from typing import TYPE_CHECKING, Any

import torch
from torch.nn import Module

from tensorglass._monitoring.guard import Guard
from tensorglass._torch.debugging import results
from tensorglass._torch.debugging.alarm import Alarm
from tensorglass._torch.debugging.modes import aside
from tensorglass._torch.debugging.passes import TASK, Backward, Passes
from tensorglass._torch.debugging.step_watch import StepWatch
from tensorglass._torch.debugging.tape import Call
from tensorglass._torch.steps import Update

if TYPE_CHECKING:
    from tensorglass._debugging.debugger import Debugger

# A recorded step may call the model without gradients too, as for targets. More is an evaluation.
_MOST_CALLS_WITHOUT_GRADIENTS = 16


class StepDebugger:
    """While nothing is asked for, `passes` is None, and only `end_step` need be called.

    Gradients are checked as each backward pass ends. Then its inputs are still at hand, no clipping
    has spread a NaN, and GradScaler has not yet skipped the update. All else waits for the update.
    """

    def __init__(self, model: Module, debugger: Debugger, guard: Guard, step: int) -> None:
        self.passes: Passes | None = None
        # Then a watch that sees no step has been of use all the same.
        self.has_seen_a_pass = False
        self._model = weakref.ref(model)
        self._debugger = debugger
        self._guard = guard
        self._guarded = guard(TASK)
        # The one that is under way.
        self._step = step + 1
        self._watch: StepWatch | None = None
        self._is_evaluating = False
        self._is_trained_in_eval_mode = False
        self._calls_without_gradients = 0
        self._ends_in_closure = False
        self._is_last_update = False
        # A step that ended within `backward`, where no mode can be switched.
        self._ended_step: int | None = None
        # Whether the last backward pass's gradients were checked, and a fault in them reported.
        self._are_checked = False
        self._is_reported = False
        self._alarm: Alarm | None = None
        # The alarm rang in the midst of a step, which would be recorded only in part.
        self._is_late = False
        debugger.describe(framework=f"PyTorch {torch.__version__}", detail="op by op")
        if debugger.is_armed:
            # Its watch begins with the first call, by when the script has joined its cluster.
            self.passes = Passes(model, self, guard)

    def close(self) -> None:
        with self._guarded:
            if self._alarm is not None:
                self._alarm.close()
            self._stop_following()
        # Closing ends an open step, after which none is to begin.
        self._step = sys.maxsize

    def end_step(self, step: int) -> None:
        if self.passes is not None:
            self._end_followed_step(self.passes, step)
            return
        if step < self._step:
            return
        self._step = step + 1
        if (watch := self._debugger.begin_step(step + 1, "train")) is not None:
            with self._guarded:
                self._adopt(watch)
                self._reset_step()
        elif self._alarm is None:
            self._rest()

    def _end_followed_step(self, passes: Passes, step: int) -> None:
        if passes.is_in_backward_call:
            self._ended_step = step
            return
        # Its last update may have ended it already.
        if step >= self._step:
            try:
                with self._guarded:
                    self._end_watch()
            finally:
                self._begin_step(step + 1)

    def _begin_step(self, step: int) -> None:
        self._step = step
        with self._guarded:
            self._reset_step()
            self._begin_watch(is_evaluation=False)

    def _reset_step(self) -> None:
        self._ended_step, self._are_checked = None, False
        self._is_late = self._is_reported = self._is_evaluating = self._ends_in_closure = False
        if self.passes is not None:
            self.passes.end_step()
        if (model := self._model()) is not None:
            self._is_trained_in_eval_mode = not model.training

    def _begin_watch(self, is_evaluation: bool) -> None:
        if self._is_late and not is_evaluation:
            return
        self._is_late = False
        if self.passes is not None:
            self.passes.record_with(None)
        if is_evaluation:
            watch = self._debugger.begin_step(self._step - 1, "eval")
        else:
            watch = self._debugger.begin_step(self._step, "train")
        self._watch, self._is_evaluating, self._calls_without_gradients = None, is_evaluation, 0
        if watch is not None:
            self._adopt(watch)
        elif not self._debugger.is_asked:
            self._rest()

    def _adopt(self, watch: Any) -> None:
        self._follow()
        if self.passes is not None:
            self._watch = StepWatch(watch, self.passes, self._guard)

    def _is_missing_a_request(self) -> bool:
        return self.passes is None and self._debugger.is_asked

    def _wake(self) -> None:
        if self.passes is None:
            self._is_late = True
            with self._guarded:
                self._follow()

    def _follow(self) -> None:
        if self._alarm is not None:
            self._alarm.reset()
        if self.passes is None and (model := self._model()) is not None:
            self.passes = Passes(model, self, self._guard)

    def _rest(self) -> None:
        self._stop_following()
        if self._alarm is None:
            self._alarm = Alarm(self._is_missing_a_request, self._wake)

    def _stop_following(self) -> None:
        passes, self.passes, self._watch = self.passes, None, None
        if passes is not None:
            passes.close()

    def begin_call(self, module: Module, is_whole_model: bool) -> bool:
        model = self._model()
        if model is None:
            return False
        is_evaluation = is_whole_model and self._is_evaluation(model)
        self.has_seen_a_pass |= is_whole_model
        if is_evaluation or self._watch is None or self._is_evaluating:
            self._begin_watch(is_evaluation)
        if self._watch is not None:
            self._watch.begin_call(model, module)
        return is_evaluation

    def _is_evaluation(self, model: Module) -> bool:
        if torch.is_grad_enabled() and (model.training or self._is_trained_in_eval_mode):
            self._calls_without_gradients = 0
            return False
        if self._is_evaluating or self.passes is None or self.passes.recorder is None:
            return True
        self._calls_without_gradients += 1
        return self._calls_without_gradients > _MOST_CALLS_WITHOUT_GRADIENTS

    def end_evaluation(self, call: Call | None, result: Any) -> None:
        watch, self._watch, model = self._watch, None, self._model()
        if watch is None or model is None or self.passes is None:
            return
        # The result is None when the call has raised.
        if result is None:
            self.passes.record_with(None)
        else:
            watch.last_call = call
            watch.end_evaluation(model, result)

    def end_backward(self, backward: Backward) -> None:
        try:
            if self._watch is None or self._is_evaluating:
                self._begin_watch(is_evaluation=False)
            if self._watch is not None:
                self._check_backward(self._watch, backward)
            if self._ends_in_closure or self._ended_step is not None:
                self._end_watch()
        finally:
            if self._ended_step is not None:
                self._begin_step(self._ended_step + 1)

    def _check_backward(self, watch: StepWatch, backward: Backward) -> None:
        watch.last_call, watch.losses = backward.call, backward.losses
        watch.backward_count += 1
        if not watch.checks_finite or (model := self._model()) is None:
            return
        with aside():
            scale = backward.overflowing_scale()
            gradients = [] if scale else watch.gradients_of(model)
            is_finite = results.are_finite([*backward.losses, *gradients])
        self._are_checked = not scale
        # Gradients that pile up stay bad, which is no news.
        is_news, self._is_reported = not self._is_reported, not is_finite
        if not is_finite and (is_news or not results.are_finite(backward.losses)):
            self._watch = None
            watch.end_training(model, False, scale)

    def begin_update(self, update: Update, is_last: bool) -> None:
        passes, model = self.passes, self._model()
        if passes is None or model is None or passes.is_in_backward_call:
            return
        self._is_last_update = is_last
        self._ends_in_closure = is_last and update.has_closure
        if update.has_closure:
            return
        with self._guarded:
            passes.intercept(False)
            # Where no module is seen, as in a compiled function, nothing has begun the watch.
            if (self._watch is None or self._is_evaluating) and not self._is_reported:
                self._begin_watch(is_evaluation=False)
            if self._watch is None:
                return
            scale = _scale_left_to(update.optimizer)
            is_finite = scale is not None or self._are_gradients_finite(self._watch, model)
            if is_last or not is_finite:
                watch, self._watch = self._watch, None
                self._is_reported = not is_finite
                watch.end_training(model, is_finite, scale)
            else:
                self._watch.keep_gradients(model, update.parameter_ids)

    def _are_gradients_finite(self, watch: StepWatch, model: Module) -> bool:
        """They are read again only if the loop may have changed them since, as by clipping."""
        is_touched = self.passes is None or self.passes.has_touched_gradients
        if not watch.checks_finite or (self._are_checked and not is_touched):
            return True
        watch.are_gradients_changed = watch.backward_count > 0
        with aside():
            return results.are_finite(watch.gradients_of(model))

    def end_update(self, step: int) -> None:
        passes = self.passes
        if passes is None or passes.is_in_backward_call:
            return
        self._ends_in_closure = False
        if self._watch is not None:
            # Its last pass cannot be repeated with other weights.
            self._watch.is_updated, self._watch.last_call = True, None
        if self._is_last_update:
            self._end_followed_step(passes, step)
        else:
            passes.intercept(True)

    def _end_watch(self) -> None:
        watch, self._watch, model = self._watch, None, self._model()
        if watch is not None and model is not None and not self._is_evaluating:
            watch.end_training(model, self._are_gradients_finite(watch, model))


def _scale_left_to(optimizer: object) -> float | None:
    """GradScaler leaves it to a fused optimizer to unscale gradients, and to skip bad ones."""
    if getattr(optimizer, "found_inf", None) is None:
        return None
    scale = getattr(optimizer, "grad_scale", None)
    return 1.0 if scale is None else float(scale)
