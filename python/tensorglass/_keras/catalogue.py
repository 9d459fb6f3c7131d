"""Names what can be watched in a model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import keras

from tensorglass._keras import models
from tensorglass._keras.layers import leaves
from tensorglass._monitoring.live import Channels, Live, Source


class Catalogue:
    """A model's tensors by their names. `declared` may hold an earlier model's, and is updated."""

    def __init__(self, live: Live, declared: set[str]) -> None:
        self._live = live
        self._declared = declared
        self.weights: dict[str, Any] = {}
        self.gradients: dict[str, Any] = {}
        self.layers: dict[str, Any] = {}
        self.activations: set[str] = set()

    def describe(self, model: Any) -> None:
        before, self.activations = set(self._declared), set()
        self._declared.clear()
        self.weights = models.named_variables("weights", model.trainable_weights)
        self.gradients = models.named_variables("gradients", model.trainable_weights)
        self.layers = {}
        self._add_layers(model, "activations", {id(model)})
        for name, variable in self.weights.items():
            self._declare(name, "variables", variable, "last")
        for name, variable in self.gradients.items():
            self._declare(name, "gradients", variable, "last")
        for name, layer in self.layers.items():
            calls = layer._inbound_nodes
            outputs = dict(named_outputs(name, calls[0].outputs)) if calls else {}
            for output_name, output in (outputs or {name: None}).items():
                self.add_activation(output_name, output, layer)
        for name in before - self._declared:
            self._live.forget(name)

    def add_activation(self, name: str, tensor: Any, layer: Any) -> None:
        """A subclassed model tells how many outputs its layers have only as they run."""
        if name not in self.activations:
            self.activations.add(name)
            order = getattr(layer, "data_format", None) or keras.backend.image_data_format()
            channels: Channels = "first" if order == "channels_first" else "last"
            self._declare(name, "activations", tensor, channels)

    def _declare(self, name: str, source: Source, tensor: Any, channels: Channels) -> None:
        self._declared.add(name)
        shape = dtype = None
        # One of TensorFlow's shapes may lack even a rank.
        if tensor is not None and getattr(tensor.shape, "rank", 0) is not None:
            shape = list(tensor.shape)
            dtype = getattr(tensor.dtype, "name", str(tensor.dtype)).removeprefix("torch.")
        self._live.declare(name, source, shape, dtype, channels)

    def _add_layers(self, parent: Any, scope: str, seen: set[int]) -> None:
        if isinstance(parent, keras.Model):
            children = parent.layers
        else:
            children = parent._flatten_layers(include_self=False, recursive=False)
        for layer in children:
            if id(layer) in seen or isinstance(
                layer, (keras.layers.InputLayer, keras.metrics.Metric)
            ):
                continue
            seen.add(id(layer))
            name = models.unused_name(f"{scope}/{layer.name}", self.layers)
            self.layers[name] = layer
            self._add_layers(layer, name, seen)


def named_outputs(layer_name: str, outputs: Any) -> Iterator[tuple[str, Any]]:
    """The first goes by the layer's own name."""
    tensors = (leaf for leaf in leaves(outputs) if hasattr(leaf, "shape"))
    for index, tensor in enumerate(tensors):
        yield (f"{layer_name}/output_{index}" if index else layer_name), tensor
