"""The debugger's steps on JAX."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import keras
import numpy as np
from jax.extend.core import jaxpr_as_fun

from tensorglass._debugging import CannotReplay
from tensorglass._debugging.recording import Recording
from tensorglass._keras import models
from tensorglass._keras.debug import jax_ops
from tensorglass._keras.debug.naming import named_data
from tensorglass._keras.debug.step_taps import results_tapped, scopes_tapped
from tensorglass._keras.debug.stepper import Call, Outcome, State, Stepper
from tensorglass._keras.jax_pass import batch_at, count_batches, groups_batches, trace_level
from tensorglass._keras.kept_state import attributes_kept, generators_kept

_copy = jax.jit(lambda state: jax.tree_util.tree_map(jnp.copy, state))
_add_up = jax.jit(lambda arrays: sum(jnp.sum(array, dtype=jnp.float32) for array in arrays))


class JaxStepper(Stepper):
    def __init__(self, model: Any, is_training: bool) -> None:
        super().__init__(model, is_training)
        self._call_size = models.batches_per_call(model)
        # A compiled step is given its state to overwrite.
        self._is_donated = model.jit_compile and not model.run_eagerly
        self._is_on_host: bool | None = None
        self._evaluator = jax_ops.Evaluator()
        self._traces: dict[Hashable, tuple[Any, Any, Any]] = {}
        self.survey()
        groups = [model.trainable_variables, model.non_trainable_variables]
        groups += [model.optimizer.variables] if is_training else []
        self._places = {
            id(variable): (group, index)
            for group, variables in enumerate(groups)
            for index, variable in enumerate(variables)
        }

    def logs(self, result: Any) -> Any:
        return result[0]

    def runs_ahead(self, function: Any) -> bool:
        return self.is_training and self._can_spare_state(function)

    def take(self, arguments: tuple[Any, ...]) -> Sequence[Any]:
        if len(arguments) != 2 or not isinstance(arguments[1], Iterator):
            raise CannotReplay("the model's step is given no plain batches")
        models.hold_jax_state(self.model, arguments[0])
        count = 1 if groups_batches(self._call_size) else self._call_size
        return list(itertools.islice(arguments[1], count))

    def hand_back(
        self, function: Any, arguments: tuple[Any, ...], data: Sequence[Any]
    ) -> tuple[Any, ...]:
        return arguments[0], iter(data)

    def prepare(self, function: Any, arguments: tuple[Any, ...], data: Sequence[Any]) -> Call:
        is_overwritten = self._is_donated and not self._can_spare_state(function)
        before = _copy(arguments[0]) if is_overwritten else arguments[0]
        if not groups_batches(self._call_size):
            return Call(before, len(data), data.__getitem__, arguments)
        count = count_batches(data[0])
        return Call(before, count, lambda i: batch_at(data[0], i, self._call_size), arguments)

    def run(
        self, function: Any, call: Call, recording: Recording | None
    ) -> tuple[Any, Outcome | None]:
        if self._can_spare_state(function):
            return _sparing_state(function)(call.before, call.batch(0)), None
        return function(*call.arguments), None

    def repeat(
        self, state: State, batch: Any, recording: Recording | None, is_routine: bool
    ) -> Outcome:
        arrays, structure = jax.tree_util.tree_flatten((state, batch))
        key = structure, tuple((array.shape, array.dtype) for array in arrays)
        if key not in self._traces:
            jaxpr, shapes = jax.make_jaxpr(self._trace, return_shape=True)(state, batch)
            tree = jax.tree_util.tree_structure(shapes)
            self._traces[key] = jaxpr, tree, jax.jit(jaxpr_as_fun(jaxpr))
        jaxpr, tree, compiled = self._traces[key]
        if recording is None and is_routine:
            return Outcome(*tree.unflatten(compiled(*arrays)))
        given = [jax_ops.Value(array) for array in arrays]
        ops: list[jax_ops.Op] = []
        values = self._evaluator.evaluate(jaxpr, given, ops)
        outcome = Outcome(*tree.unflatten(value.array for value in values))
        if recording is None:
            return outcome
        state_values, batch_values = structure.unflatten(given)
        by_array = {id(value.array): value for value in jax.tree_util.tree_leaves(batch_values)}
        data = {name: by_array[id(array)] for name, array in named_data(batch).items()}
        weights = self.inputs(state_values)
        for op_type, inputs in (("Data", data), ("Variable", weights)):
            for name, value in inputs.items():
                device = jax_ops.device_of(value.array)
                value.id = recording.add_input(name, op_type, value.array, device)
        results = tree.unflatten(values)[2]
        gradients = [value for name, value in results.items() if name != "loss"]
        jax_ops.record(recording, ops, results.get("loss"), gradients, not self.may_overflow(state))
        found = {**weights, **results}
        return outcome._replace(ids={n: v.id for n, v in found.items() if v.id is not None})

    def sum_updated(self, result: Any) -> float:
        arrays = [self.value(result[1], variable) for variable in self.updated]
        if not arrays:
            return 0.0
        if self._is_on_host is None:
            self._is_on_host = all(map(_is_plain_host_array, arrays))
        if not self._is_on_host:
            return float(_add_up(arrays))
        # NumPy reads them in place, in a fraction of the time that one more compiled call takes.
        with np.errstate(all="ignore"):
            return sum(float(np.einsum("i->", np.asarray(array).ravel())) for array in arrays)

    def state_after(self, result: Any) -> State:
        return result[1]

    def value(self, state: State, variable: Any) -> Any:
        group, index = self._places[id(variable)]
        return state[group][index]

    def restore(self, state: State) -> None:
        # `evaluate` leaves the model empty when it raises.
        models.hold_jax_state(self.model, state)
        self.model.jax_state_sync()

    def _can_spare_state(self, function: Any) -> bool:
        """Whether the function is one compiled step and no more, with no shardings to keep."""
        return bool(
            self._is_donated
            and self._call_size == 1
            and models.is_keras_function(function)
            and keras.distribution.distribution() is None
            and not getattr(keras.config, "is_nnx_enabled", bool)()
        )

    def _trace(self, state: State, batch: Any) -> tuple[State, Any, dict[str, Any]]:
        level = trace_level()
        tapped = results_tapped(self.model, self.weights, lambda _: trace_level() == level)
        scoped = scopes_tapped(self.model, jax_ops.scope)
        with attributes_kept(self.model), generators_kept(), scoped, tapped as results:
            logs, after = self.step_function(state, batch)
        return after, logs, results


def _sparing_state(function: Any) -> Any:
    """The same computation, writing to new arrays: a nested `jit` donates nothing."""
    # Kept on the function, so that it is compiled once for all fits and is freed with the model.
    if not hasattr(function, "_tensorglass_sparing"):

        def step(state: State, batch: Any) -> Any:
            return function(state, iter([batch]))

        function._tensorglass_sparing = jax.jit(step)
    return function._tensorglass_sparing


def _is_plain_host_array(array: Any) -> bool:
    platforms = [device.platform for device in array.devices()]
    return platforms == ["cpu"] and array.dtype in (np.float32, np.float64)
