"""Gathers the values of one step that the debugger needs, and replays the step from them."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorglass._debugging.watch import CannotReplay
from tensorglass._estimator.dataflow import Dataflow
from tensorglass._estimator.debug.interception import Run
from tensorglass._estimator.debug.results import StepResults
from tensorglass._estimator.framework import tf
from tensorglass._estimator.live_frames import MOST_FETCHED_VALUES, within_limit
from tensorglass._estimator.replay.interpreter import replay
from tensorglass._estimator.replay.plan import Plan

if TYPE_CHECKING:
    from tensorglass._debugging.recording import Recording
    from tensorglass._debugging.watch import Watch


def can_replay(plan: Plan) -> bool:
    return plan.copied_values <= MOST_FETCHED_VALUES


class Devices:
    """Completes the device that an op asks for, where the session has only one that fits."""

    def __init__(self) -> None:
        self._all: list[Any] | None = None
        self._known: dict[str, str] = {}

    def of(self, session: Any, op: Any) -> str:
        if self._all is None:
            self._all = [tf.DeviceSpec.from_string(one.name) for one in session.list_devices()]
        if op.device not in self._known:
            asked = tf.DeviceSpec.from_string(op.device)
            fitting = [one for one in self._all if one.make_merged_spec(asked) == one]
            self._known[op.device] = fitting[0].to_string() if len(fitting) == 1 else op.device
        return self._known[op.device]


class StepValues:
    def __init__(
        self, run: Run, flow: Dataflow, results: StepResults, plan: Plan, devices: Devices
    ) -> None:
        self._run = run
        self._flow = flow
        self._results = results
        self._plan = plan
        self._devices = devices
        # By the name of the tensor, or of the variable's op.
        self._values: dict[str, Any] = {}
        # Whether the session's weights are no longer those that the step read.
        self.is_updated = False

    def prepare(self, watch: Watch, changed: set[str]) -> dict[str, Any]:
        """For a step with no gate: reads what it will overwrite, and returns what to fetch."""
        wanted = {
            tensor.name: tensor
            for name, tensor in self._results.tensors.items()
            if name == "loss" or watch.recording or watch.checks_finite or watch.wants(name)
        }
        if (watch.recording or watch.may_replay) and can_replay(plan := self._plan):
            self._read({name: one for name, one in plan.variables.items() if name in changed})
            wanted.update(plan.handed_over)
        return wanted

    def add(self, values: dict[str, Any]) -> None:
        self._values.update(values)

    def is_finite(self) -> bool:
        checked = (self._values.get(tensor.name, 0.0) for tensor in self._results.checked)
        return all(np.isfinite(value).all() for value in checked)

    def scalars(self) -> dict[str, float]:
        loss = self._results.tensors.get("loss")
        return {} if loss is None else {"loss": float(np.mean(self._values[loss.name]))}

    def results(self) -> dict[str, Any]:
        tensors = self._results.tensors.items()
        found = {name: self._values[t.name] for name, t in tensors if t.name in self._values}
        weights = {weight.name.partition(":")[0]: weight for weight in self._flow.weights}
        for name, weight in within_limit(weights).items():
            found[f"weights/{name}"] = functools.partial(self._weight, name, weight)
        return found

    def replay(self, recording: Recording) -> None:
        if not can_replay(plan := self._plan):
            raise CannotReplay(f"it reads variables of more than {MOST_FETCHED_VALUES:,} values")
        self._read(plan.variables)
        self._values.update(self._fed())
        device_of = functools.partial(self._devices.of, self._run.session)
        results = dict(self._results.tensors)
        for weight in () if self.is_updated else self._flow.weights:
            name = weight.name.partition(":")[0]
            results[f"weights/{name}"] = self._flow.graph.get_operation_by_name(name).outputs[0]
        replay(plan, self._values, recording, results, device_of)

    def _weight(self, name: str, weight: Any) -> Any:
        if self.is_updated or name not in self._values:
            return self._run.session.run(weight)
        return self._values[name]

    def _read(self, variables: dict[str, Any]) -> None:
        if unread := {name: one for name, one in variables.items() if name not in self._values}:
            self._values.update(self._run.session.run(unread))

    def _fed(self) -> Iterator[tuple[str, Any]]:
        for key, given in self._run.feed.items():
            for tensor, value in zip(self._flow.elements([key]), _parts_of(key, given)):
                if tensor.dtype.is_numpy_compatible:
                    yield tensor.name, np.asarray(value, tensor.dtype.as_numpy_dtype)


def _parts_of(key: Any, value: Any) -> list[Any]:
    """A feed's value, in the order in which `Dataflow.elements` lists its key."""
    if isinstance(key, tuple):
        return [part for pair in zip(key, value) for part in _parts_of(*pair)]
    if isinstance(key, tf.RaggedTensor):
        return [value.flat_values, *value.nested_row_splits]
    return list(value) if isinstance(key, tf.SparseTensor) else [value]
