"""Answers the debugger about one step, or one batch of an evaluation."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from torch import Tensor
from torch.nn import Module

from tensorglass._debugging.recording import Input, Recording
from tensorglass._debugging.watch import CannotReplay
from tensorglass._monitoring.guard import Guard
from tensorglass._torch import models
from tensorglass._torch.debugging import results
from tensorglass._torch.debugging.modes import aside
from tensorglass._torch.debugging.passes import Passes
from tensorglass._torch.debugging.producers import values_of
from tensorglass._torch.debugging.recorder import Recorder
from tensorglass._torch.debugging.replay import Replay
from tensorglass._torch.debugging.scopes import Names
from tensorglass._torch.debugging.tape import Call

if TYPE_CHECKING:
    from tensorglass._debugging.watch import Watch

_UNSEEN = (
    "no call of the model and of backward was seen, as when they are inside a compiled function"
)
_COMPILED = "These ops are from a replay without torch.compile, whose results may differ slightly."
_ACCUMULATED = "Only the last of the step's {} backward passes was replayed."
_ARRIVED_BAD = (
    "This worker's own gradients were finite. They arrived bad from the average with the other "
    "workers, so look at those workers' captures of this step."
)


class StepWatch:
    """Its ops are recorded as they run if that is asked for, and else taped for a replay."""

    def __init__(self, watch: Watch, passes: Passes, guard: Guard) -> None:
        self.checks_finite = watch.checks_finite
        self.is_recorded = watch.recording is not None
        # What a replay ends with: a backward pass, or an evaluation's call.
        self.last_call: Call | None = None
        self.losses: list[Tensor] = []
        self.backward_count = 0
        self.are_gradients_changed = False
        self.is_updated = False
        self._watch = watch
        self._passes = passes
        self._guard = guard
        self._recorder: Recorder | None = None
        self._is_compiled = False
        # Results of an optimizer that ran before the last one.
        self._earlier: dict[str, Tensor] = {}
        passes.is_taping = watch.may_replay or self.is_recorded

    def begin_call(self, model: Module, module: Module) -> None:
        recording = self._watch.recording
        if recording is None or self._recorder is not None or self._is_compiled:
            return
        # Fused code shows no ops, and unfused it would give other results.
        self._is_compiled = models.is_compiled(model) or (
            models.unwrap(module) is model and models.is_compiled(module)
        )
        if not self._is_compiled:
            self._recorder = Recorder(recording, Names(model), self._passes.open_calls, self._guard)
            self._passes.record_with(self._recorder)
            self._passes.is_taping = False

    def gradients_of(self, model: Module) -> list[Tensor]:
        return self._passes.layouts.of(model).gradients()

    def keep_gradients(self, model: Module, ids: frozenset[int]) -> None:
        """They may be gone by the time of the step's last update."""
        if not self._watch.needs_results and not self.is_recorded:
            return
        with aside():
            for name, weight in results.weights_of(model).items():
                key = f"gradients/{name}"
                is_wanted = self.is_recorded or self._watch.wants(key)
                if is_wanted and id(weight) in ids and weight.grad is not None:
                    self._earlier[key] = weight.grad.detach().clone()

    def end_training(self, model: Module, is_finite: bool, scale: float | None = None) -> None:
        """`scale` is GradScaler's, if the gradients still have it."""
        self._end(model, lambda: self._training_results(model, scale), is_finite)

    def _training_results(self, model: Module, scale: float | None) -> dict[str, Tensor]:
        found = results.training_results(model, self.losses)
        if scale is not None:
            scaled = {
                name: found.pop(name) for name in list(found) if name.startswith("gradients/")
            }
            # An overflow means nothing, as that update is skipped.
            if results.are_finite(scaled.values()):
                found.update({name: gradient / scale for name, gradient in scaled.items()})
        return {**found, **self._earlier}

    def end_evaluation(self, model: Module, outputs: Any) -> None:
        found = results.evaluation_results(outputs)
        with aside():
            is_finite = not self.checks_finite or results.are_below_infinity(found.values())
        self._end(model, lambda: found, is_finite)

    def _end(self, model: Module, find: Callable[[], dict[str, Tensor]], is_finite: bool) -> None:
        self._passes.record_with(None)
        with aside():
            if (recording := self._watch.recording) is not None:
                with self._guard("complete a recorded step"):
                    self._complete(recording, model, find())
            self._watch.end(
                is_finite=is_finite,
                results=lambda: _to_values(find()),
                scalars=self._scalars,
                replay=lambda recording: self._replay(recording, model, find()),
                is_updated=self.is_updated,
            )

    def _scalars(self) -> dict[str, float]:
        single = [loss for loss in self.losses if loss.numel() == 1]
        return {"loss": float(single[0])} if single else {}

    def _complete(self, recording: Recording, model: Module, found: dict[str, Tensor]) -> None:
        if self._recorder is not None:
            for name, tensor in found.items():
                if (recorded := self._recorder.find(tensor)) is not None:
                    recording.has_result(name, recorded)
            return
        try:
            self._replay(recording, model, found)
        except CannotReplay as reason:
            recording.note(f"The step's ops were not recorded: {reason}.")

    def _replay(self, recording: Recording, model: Module, found: dict[str, Tensor]) -> None:
        if self.last_call is None:
            raise CannotReplay("the weights have changed since" if self.is_updated else _UNSEEN)
        replay = Replay(recording, model, self._guard)
        replay.run(self.last_call)
        if replay.has_met_compiler:
            recording.note(_COMPILED)
        if self.backward_count > 1:
            recording.note(_ACCUMULATED.format(self.backward_count))
        made = replay.results_of(self.last_call)
        for name, tensor in found.items():
            if name.startswith("weights/"):
                twin = replay.find(tensor)
            elif name.startswith("gradients/"):
                continue
            else:
                twin = next((replay.find(one) for one in made if _is_same(one, tensor)), None)
            if twin is not None:
                recording.has_result(name, twin)
        self._link_gradients(replay, model, found)

    def _link_gradients(self, replay: Replay, model: Module, found: dict[str, Tensor]) -> None:
        """Tells how each of the training's gradients came from the replay's, where they differ."""
        recording, pairs = replay.recording, []
        for name, weight in results.weights_of(model).items():
            own, actual = replay.gradient_of(weight), found.get(f"gradients/{name}")
            if own is not None and actual is not None:
                pairs.append((name, own, actual))
        # Otherwise the replay has not done what the step did.
        is_sound = results.are_finite([*self.losses, *(own for _, own, _ in pairs)])
        if self.are_gradients_changed:
            scope, op_type = "update/changed_after_backward", "Changed"
        elif replay.is_data_parallel:
            scope, op_type = "backward/from_other_workers", "AllReduce"
            if is_sound and not results.are_finite([actual for _, _, actual in pairs]):
                recording.note(_ARRIVED_BAD)
        else:
            scope, op_type = "backward/accumulated", "AccumulateGrad"
        explains_faults = is_sound and op_type != "AccumulateGrad"
        for name, own, actual in pairs:
            recorded = replay.find(own)
            if recorded is not None and not _is_same(own, actual):
                if not explains_faults and results.are_finite([own]) > results.are_finite([actual]):
                    continue
                (recorded,) = recording.add_op(
                    f"{scope}/{name}",
                    op_type,
                    [Input(recorded, values_of(own))],
                    [values_of(actual)],
                    pass_="update" if self.are_gradients_changed else "backward",
                    device=str(actual.device),
                )
            if recorded is not None:
                recording.has_result(f"gradients/{name}", recorded)


def _to_values(found: dict[str, Tensor]) -> dict[str, Tensor]:
    values = {name: values_of(tensor) for name, tensor in found.items()}
    return {name: value.detach() for name, value in values.items() if value is not None}


def _is_same(one: Tensor, other: Tensor) -> bool:
    a, b = values_of(one), values_of(other)
    if a is None or b is None or (a.shape, a.dtype, a.device) != (b.shape, b.dtype, b.device):
        return False
    return bool(((a == b) | (a.isnan() & b.isnan())).all())
