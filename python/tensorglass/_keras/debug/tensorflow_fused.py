"""Keeps the state, runs Keras 3's compiled step and checks it, all in one call.

Each call into TensorFlow costs a few tenths of a millisecond, so three would slow a short step.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import tensorflow as tf

from tensorglass._keras import models
from tensorglass._keras.tensorflow_pass import Variables, without_optional

# Gives the variables' values before the step, its logs, and the sum of the updated variables.
FusedCall = Callable[[], tuple[list[Any], Any, Any]]


class FusedSteps:
    def __init__(self, function: Any, variables: Variables, updated: Sequence[Any]) -> None:
        self._step = _compiled_step(function)
        self._variables = variables
        self._updated = updated
        self._by_shapes: dict[Hashable, Any] = {}
        self._by_trace: dict[Any, Any] = {}

    @classmethod
    def of(cls, function: Any, variables: Variables, updated: Sequence[Any]) -> FusedSteps:
        """Kept on the function, so that the next `fit` need not optimise the graph again."""
        key = [handle._id for handle, _ in variables.handles], list(map(id, updated))
        kept = getattr(function, "_tensorglass_fused", None)
        if kept is None or kept[0] != key:
            kept = function._tensorglass_fused = key, cls(function, variables, updated)
        steps: FusedSteps = kept[1]
        return steps

    def bind(self, batch: Any) -> FusedCall | None:
        """None if the step must be called by itself."""
        if self._step is None:
            return None
        leaves = map(without_optional, tf.nest.flatten(batch))
        tensors = [leaf for leaf in leaves if leaf is not None]
        if not all(isinstance(tensor, tf.Tensor) for tensor in tensors):
            return None
        key = tuple((tuple(tensor.shape), tensor.dtype) for tensor in tensors)
        if key not in self._by_shapes:
            trace = self._step.get_concrete_function(tf.nest.map_structure(without_optional, batch))
            if trace not in self._by_trace:
                self._by_trace[trace] = None if _has_kernel_state(trace) else self._fuse(trace)
            self._by_shapes[key] = self._by_trace[trace]
        if (fused := self._by_shapes[key]) is None:
            return None
        return lambda: fused._call_flat(tensors, fused.captured_inputs)

    def _fuse(self, trace: Any) -> Any:
        def fused(batch: Any) -> tuple[list[Any], Any, Any]:
            # TensorFlow keeps the reads and writes of each variable in the program's order.
            return self._variables.read(), trace(batch), add_up(self._updated)

        # Given more exact shapes than the step has, TensorFlow might rewrite its arithmetic.
        (spec,), _ = trace.structured_input_signature
        return tf.function(fused, autograph=False).get_concrete_function(spec)


def add_up(variables: Sequence[Any]) -> Any:
    values = map(models.local_value, variables)
    return sum((tf.cast(tf.reduce_sum(value), tf.float32) for value in values), tf.zeros([]))


def _compiled_step(function: Any) -> Any:
    """The `tf.function` to which Keras's own train or test function hands each batch."""
    step = inspect.getclosurevars(function).nonlocals.get("one_step_on_data")
    step = inspect.unwrap(step, stop=_is_compiled) if step else None
    return step if _is_compiled(step) else None


def _is_compiled(function: Any) -> bool:
    return hasattr(function, "get_concrete_function")


def _has_kernel_state(trace: Any) -> bool:
    """A stateful random op would start its sequence again within another function."""
    graph = trace.graph.as_graph_def()
    bodies = [graph.node, *(function.node_def for function in graph.library.function)]
    return any("seed2" in node.attr for body in bodies for node in body)
