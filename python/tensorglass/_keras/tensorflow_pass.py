"""The second pass on TensorFlow, for Keras 2 and 3."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Hashable, Iterable
from typing import Any

import keras
import tensorflow as tf

from tensorglass._keras import models
from tensorglass._keras.catalogue import Catalogue
from tensorglass._keras.kept_state import attributes_kept
from tensorglass._keras.second_pass import Results, SecondPass
from tensorglass._keras.taps import FirstOutputs, outputs_tapped
from tensorglass._monitoring.guard import Guard


class TensorFlowPass(SecondPass):
    def __init__(self, model: Any, catalogue: Catalogue, guard: Guard) -> None:
        super().__init__(model, catalogue)
        self._guard = guard
        self._functions = {
            with_gradients: tf.function(
                functools.partial(self._trace, with_gradients),
                autograph=False,
                jit_compile=bool(model.jit_compile),
                reduce_retracing=True,
            )
            for with_gradients in (False, True)
        }
        self._variables: dict[Any, Variables] = {}

    def catch(self, arguments: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
        if len(arguments) != 1 or not isinstance(iterator := arguments[0], tf.data.Iterator):
            return None, arguments
        batches = list(itertools.islice(iterator, models.batches_per_call(self._model)))
        if not batches:
            return None, arguments
        # This would do too, but the step would be traced again for it.
        replay = iter(batches)
        with self._guard("hand a batch back"):
            replay = iterator_over(batches, iterator.element_spec)
        return batches[0], (replay,)

    def shapes(self, inputs: Any) -> Hashable:
        return str([getattr(leaf, "shape", None) for leaf in tf.nest.flatten(inputs)])

    def run(self, inputs: Any, with_gradients: bool) -> Results:
        batch = tf.nest.map_structure(without_optional, inputs)
        function = self._functions[with_gradients].get_concrete_function(batch)
        if function not in self._variables:
            self._variables[function] = Variables(function.captured_inputs)
        variables = self._variables[function]
        saved = variables.read()
        try:
            return Results(*function(batch))
        finally:
            variables.write(saved)

    def _trace(self, with_gradients: bool, batch: Any) -> Any:
        model, graph = self._model, tf.compat.v1.get_default_graph()
        x, y, sample_weight = keras.utils.unpack_x_y_sample_weight(batch)
        outputs = FirstOutputs(lambda tensor: _is_within(graph, tensor))
        listener = tf.autograph.experimental.do_not_convert(outputs.hear)
        # The global generators are left alone: the threads of tf.data may be drawing from them.
        with attributes_kept(model), tf.GradientTape() as tape:
            with outputs_tapped(self._catalogue.layers, listener):
                takes_training = models.IS_KERAS_2 or model._call_has_training_arg
                predicted = model(x, training=True) if takes_training else model(x)
            if not with_gradients:
                return outputs.by_layer, {}
            loss = _loss_function(model)(x, y, predicted, sample_weight)
            # As in the step, or small gradients would vanish in half precision.
            scale = models.loss_scale(model.optimizer)
            loss *= tf.cast(scale, loss.dtype)
        gradients = tape.gradient(loss, self._catalogue.gradients)
        found = {name: value for name, value in gradients.items() if value is not None}
        return outputs.by_layer, {name: _divide(value, scale) for name, value in found.items()}


class Variables:
    """Every variable that a function touches, be it Keras's, a metric's or a random generator's.

    Reading one copies nothing until it is next changed.
    """

    def __init__(self, handles: Iterable[Any]) -> None:
        self.handles = [
            (handle, tf.as_dtype(handle._handle_data.shape_and_type[0].dtype))
            for handle in handles
            # That is false of other resources, such as lookup tables.
            if handle.dtype == tf.resource and tf.raw_ops.VarIsInitializedOp(resource=handle)
        ]
        self.read = tf.function(self._read, autograph=False).get_concrete_function()
        specs = [tf.TensorSpec(None, dtype) for _, dtype in self.handles]
        write = tf.function(self._write, autograph=False)
        self.write = write.get_concrete_function(specs)

    def _read(self) -> list[Any]:
        return [
            tf.raw_ops.ReadVariableOp(resource=handle, dtype=dtype)
            for handle, dtype in self.handles
        ]

    def _write(self, values: list[Any]) -> None:
        for (handle, _), value in zip(self.handles, values):
            tf.raw_ops.AssignVariableOp(resource=handle, value=value)


def iterator_over(batches: list[Any], element_spec: Any) -> Any:
    """An iterator of the same type as the step's own, so that the step is not traced again."""
    experimental = tf.data.experimental
    # `from_list` refuses batches that hold None.
    parts = [tf.data.Dataset.from_tensors(batch) for batch in batches]
    parts = [experimental.from_variant(experimental.to_variant(p), element_spec) for p in parts]
    while len(parts) > 1:
        pairs = [parts[i : i + 2] for i in range(0, len(parts), 2)]
        parts = [functools.reduce(tf.data.Dataset.concatenate, pair) for pair in pairs]
    options = tf.data.Options()
    options.autotune.enabled = False
    options.experimental_optimization.apply_default_optimizations = False
    return iter(parts[0].with_options(options))


def without_optional(leaf: Any) -> Any:
    """Keras 3 sends None through tf.data in this form."""
    return None if isinstance(leaf, tf.experimental.Optional) else leaf


def _is_within(graph: Any, value: Any) -> bool:
    parts = tf.nest.flatten(value, expand_composites=True)
    return all(getattr(part, "graph", None) is graph for part in parts)


def _loss_function(model: Any) -> Any:
    if not models.IS_KERAS_2:
        return getattr(model, "_compute_loss", model.compute_loss)
    autograph = tf.__internal__.autograph
    return autograph.tf_convert(model.compute_loss, autograph.control_status_ctx())


def _divide(gradient: Any, scale: Any) -> Any:
    if isinstance(gradient, tf.IndexedSlices):
        values = _divide(gradient.values, scale)
        return tf.IndexedSlices(values, gradient.indices, gradient.dense_shape)
    return gradient / tf.cast(scale, gradient.dtype)
