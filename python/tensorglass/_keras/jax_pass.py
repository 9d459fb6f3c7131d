"""The second pass on JAX."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Hashable, Iterator
from typing import Any

import jax
import jax.extend.core
import keras

from tensorglass._keras import models
from tensorglass._keras.catalogue import Catalogue
from tensorglass._keras.kept_state import attributes_kept, generators_kept
from tensorglass._keras.second_pass import Results, SecondPass
from tensorglass._keras.taps import FirstOutputs, outputs_tapped


class JaxPass(SecondPass):
    def __init__(self, model: Any, catalogue: Catalogue) -> None:
        super().__init__(model, catalogue)
        is_compiled = model.jit_compile and not model.run_eagerly
        self._function = jax.jit(self._trace, static_argnums=2) if is_compiled else self._trace

    def catch(self, arguments: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
        if len(arguments) != 2 or not isinstance(arguments[1], Iterator):
            return None, arguments
        state, iterator = arguments
        data = next(iterator)
        return (state, data), (state, itertools.chain([data], iterator))

    def shapes(self, inputs: Any) -> Hashable:
        return tuple(leaf.shape for leaf in jax.tree_util.tree_leaves(self._first_batch(inputs[1])))

    def run(self, inputs: Any, with_gradients: bool) -> Results:
        state, data = inputs
        results = self._function(state, self._first_batch(data), with_gradients)
        return Results(*jax.block_until_ready(results))

    def _first_batch(self, data: Any) -> Any:
        return batch_at(data, 0, models.batches_per_call(self._model))

    def _trace(self, state: Any, batch: Any, with_gradients: bool) -> Any:
        model = self._model
        trainable, non_trainable, optimizer_values, metrics = state

        def forward(trainable: Any) -> tuple[Any, Any]:
            level = trace_level()
            outputs = FirstOutputs(lambda _: trace_level() == level)
            with outputs_tapped(self._catalogue.layers, outputs.hear):
                scaled_loss, _ = model.compute_loss_and_updates(
                    trainable,
                    non_trainable,
                    metrics,
                    *keras.utils.unpack_x_y_sample_weight(batch),
                    training=True,
                    optimizer_variables=optimizer_values,
                )
            return scaled_loss, outputs.by_layer

        with attributes_kept(model), generators_kept():
            if not with_gradients:
                return forward(trainable)[1], {}
            gradients, activations = jax.grad(forward, has_aux=True)(trainable)
        with keras.StatelessScope(list(zip(model.optimizer.variables, optimizer_values))):
            scale = models.loss_scale(model.optimizer)
        by_variable = dict(zip(map(id, model.trainable_variables), gradients))
        variables = self._catalogue.gradients
        return activations, {name: by_variable[id(variables[name])] / scale for name in variables}


def batch_at(data: Any, index: int, call_size: int) -> Any:
    """Newer versions of Keras stack a call's batches, or list them if their shapes differ."""
    if not groups_batches(call_size):
        return data
    if isinstance(data, _list_type()):
        return data[index]
    return jax.tree_util.tree_map(lambda stacked: stacked[index], data)


def count_batches(data: Any) -> int:
    """In a group."""
    return len(data if isinstance(data, _list_type()) else jax.tree_util.tree_leaves(data)[0])


def groups_batches(call_size: int) -> bool:
    return call_size > 1 and _list_type() is not None


def _list_type() -> Any:
    adapters = sys.modules["keras.src.trainers.data_adapters.data_adapter_utils"]
    return getattr(adapters, "PartialBatchList", None)


def trace_level() -> Any:
    """Differs within a nested `scan`, `cond` or `remat`."""
    # JAX is moving it from the second module to the first.
    core = jax.extend.core if hasattr(jax.extend.core, "get_opaque_trace_state") else jax.core
    return core.get_opaque_trace_state(convention="flax")
