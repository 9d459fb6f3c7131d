"""The debugger's steps on JAX."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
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

# Copying ahead means that two copies exist at once.
_MOST_BYTES_AHEAD = 64 << 20

_copy = jax.jit(lambda state: jax.tree_util.tree_map(jnp.copy, state))
_add_up = jax.jit(lambda arrays: sum(jnp.sum(array, dtype=jnp.float32) for array in arrays))


class JaxStepper(Stepper):
    def __init__(self, model: Any, is_training: bool) -> None:
        super().__init__(model, is_training)
        self._call_size = models.batches_per_call(model)
        # A compiled step is given its state to overwrite.
        self._is_donated = model.jit_compile and not model.run_eagerly
        self._copies_ahead = False
        # A state, and its copy.
        self._ahead: tuple[State, State] | None = None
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
        before = self._kept(arguments[0]) if self._is_donated else arguments[0]
        if not groups_batches(self._call_size):
            return Call(before, len(data), data.__getitem__, arguments)
        count = count_batches(data[0])
        return Call(before, count, lambda i: batch_at(data[0], i, self._call_size), arguments)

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
        state = result[1]
        total = _add_up([self.value(state, v) for v in self.updated]) if self.updated else 0.0
        if self._copies_ahead:
            # The step is still running, so asking for this now takes none of the training's time.
            self._ahead = state, _copy(state)
        return float(total)

    def state_after(self, result: Any) -> State:
        return result[1]

    def value(self, state: State, variable: Any) -> Any:
        group, index = self._places[id(variable)]
        return state[group][index]

    def restore(self, state: State) -> None:
        # `evaluate` leaves the model empty when it raises.
        models.hold_jax_state(self.model, state)
        self.model.jax_state_sync()

    def _kept(self, state: State) -> State:
        # `fit` makes a new tuple whenever a callback has had the chance to change a variable.
        ahead, self._ahead = self._ahead, None
        if ahead is not None and ahead[0] is state:
            return ahead[1]
        size = sum(array.nbytes for array in jax.tree_util.tree_leaves(state))
        self._copies_ahead = size <= _MOST_BYTES_AHEAD
        return _copy(state)

    def _trace(self, state: State, batch: Any) -> tuple[State, Any, dict[str, Any]]:
        level = trace_level()
        tapped = results_tapped(self.model, self.weights, lambda _: trace_level() == level)
        scoped = scopes_tapped(self.model, jax_ops.scope)
        with attributes_kept(self.model), generators_kept(), scoped, tapped as results:
            logs, after = self.step_function(state, batch)
        return after, logs, results
