"""The debugger's steps on PyTorch."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import keras
import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

from tensorglass._debugging import CannotReplay
from tensorglass._debugging.recording import Recording
from tensorglass._keras import models
from tensorglass._keras.debug.naming import named_data
from tensorglass._keras.debug.python_state import PythonState
from tensorglass._keras.debug.step_taps import gradient_name, results_tapped, scopes_tapped
from tensorglass._keras.debug.stepper import Call, Outcome, State, Stepper
from tensorglass._keras.debug.torch_ops import TorchOps
from tensorglass._keras.kept_state import attributes_kept
from tensorglass._keras.obstacles import runs_in_python
from tensorglass._monitoring.guard import Guard
from tensorglass._torch.debugging.snapshots import RandomState, accelerator_of


class _State(NamedTuple):
    # Each tensor and its copy, by the tensor's id.
    tensors: dict[int, tuple[Any, Any]]
    # Each of PyTorch's own optimizers, and its state for each weight.
    optimizers: list[tuple[Any, dict[Any, dict[str, Any]]]]
    random: RandomState
    python: Any


class TorchStepper(Stepper):
    def __init__(self, model: Any, is_training: bool, guard: Guard) -> None:
        super().__init__(model, is_training)
        self._guard = guard
        self._python = PythonState(model)
        self._optimizers = [v for v in vars(model).values() if isinstance(v, torch.optim.Optimizer)]
        self._tensors: list[Any] = []
        self._calls = 0

    def take(self, arguments: tuple[Any, ...]) -> Sequence[Any]:
        if len(arguments) != 1 or not isinstance(arguments[0], list):
            raise CannotReplay("the model's step is given no plain batches")
        return arguments[0]

    def hand_back(
        self, function: Any, arguments: tuple[Any, ...], data: Sequence[Any]
    ) -> tuple[Any, ...]:
        return arguments

    def prepare(self, function: Any, arguments: tuple[Any, ...], data: Sequence[Any]) -> Call:
        self._calls += 1
        # A `train_step` of the user's may build its optimizers and metrics as it first runs.
        if self._calls <= 2:
            self._find_tensors()
        return Call(self._read(), len(data), data.__getitem__, arguments)

    def run(
        self, function: Any, call: Call, recording: Recording | None
    ) -> tuple[Any, Outcome | None]:
        if recording is None or not runs_in_python(self.model):
            return function(*call.arguments), None
        with self._recorded(call.before, call.batch(0), recording) as (results, ids):
            logs = function(*call.arguments)
        return logs, Outcome(self._read(), logs, results, ids)

    def repeat(
        self, state: State, batch: Any, recording: Recording | None, is_routine: bool
    ) -> Outcome:
        if not is_routine or self._calls <= 2:
            self._find_tensors()
        with contextlib.ExitStack() as stack:
            stack.callback(self.restore, self._read())
            stack.enter_context(attributes_kept(self.model))
            stack.enter_context(register_optimizer_step_pre_hook(self._refuse_strangers))
            stack.enter_context(torch.set_grad_enabled(self.is_training))
            for weight in self.model.parameters():
                stack.callback(setattr, weight, "grad", weight.grad)
                weight.grad = None
            self.restore(state)
            with self._recorded(state, batch, recording) as (results, ids):
                logs = self.step_function(batch)
            return Outcome(self._read(), logs, results, ids)

    def sum_updated(self, result: Any) -> float:
        with torch.no_grad():
            sums = [variable.value.sum(dtype=torch.float32) for variable in self.updated]
            return float(torch.stack(sums).sum()) if sums else 0.0

    def state_after(self, result: Any) -> State:
        return self._read()

    def value(self, state: State, variable: Any) -> Any:
        tensor = variable.value
        return state.tensors.get(id(tensor), (tensor, tensor))[1]

    def restore(self, state: State) -> None:
        with torch.no_grad():
            for tensor, copy in state.tensors.values():
                tensor.copy_(copy)
        for optimizer, by_weight in state.optimizers:
            optimizer.state.clear()
            optimizer.state.update({weight: _copied(own) for weight, own in by_weight.items()})
        state.random.restore()
        self._python.write(state.python)

    def _find_tensors(self) -> None:
        self.survey()
        variables = (variable.value for variable in models.state_variables(self.model))
        self._tensors = [*variables, *self.model.buffers()]

    def _read(self) -> _State:
        return _State(
            {id(tensor): (tensor, tensor.detach().clone()) for tensor in self._tensors},
            [(one, {w: _copied(own) for w, own in one.state.items()}) for one in self._optimizers],
            RandomState(accelerator_of(self._tensors[:1]), with_python=False),
            self._python.read(),
        )

    def _refuse_strangers(self, optimizer: Any, arguments: Any, keywords: Any) -> None:
        if optimizer not in self._optimizers:
            raise CannotReplay("it would change an optimizer that is no attribute of the model")

    @contextlib.contextmanager
    def _recorded(
        self, state: State, batch: Any, recording: Recording | None
    ) -> Iterator[tuple[dict[str, Any], dict[str, int]]]:
        ids: dict[str, int] = {}
        ops = None
        with contextlib.ExitStack() as stack:
            results = stack.enter_context(results_tapped(self.model, self.weights))
            if recording is not None:
                ops = TorchOps(recording, self._guard, self.may_overflow(state))
                for name, value in named_data(batch).items():
                    ops.add_input(name, "Data", value)
                for name, variable in {**self.weights, **self.non_trainable}.items():
                    ids[name] = ops.add_input(name, "Variable", variable.value)
                stack.enter_context(scopes_tapped(self.model, ops.scope))
                stack.enter_context(ops)
            yield results, ids
        # One of PyTorch's own optimizers leaves them on the weights.
        for name, variable in self.weights.items() if self.is_training else ():
            if variable.value.grad is not None:
                results.setdefault(gradient_name(name), variable.value.grad)
        for name, value in results.items():
            if ops and keras.ops.is_tensor(value) and (found := ops.find(value)) is not None:
                ids[name] = found


def _copied(values: dict[str, Any]) -> dict[str, Any]:
    return {key: v.clone() if isinstance(v, torch.Tensor) else v for key, v in values.items()}
