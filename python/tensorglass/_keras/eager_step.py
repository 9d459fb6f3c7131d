"""Takes activations and gradients from a step that runs in Python, as it makes them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from tensorglass._arrays import to_array, to_number
from tensorglass._keras import models
from tensorglass._keras.catalogue import Catalogue, named_outputs
from tensorglass._keras.taps import gradients_tapped, outputs_tapped
from tensorglass._monitoring.guard import Guard
from tensorglass._monitoring.live import Frame


class EagerStep:
    """Puts the first value of each name in `lacking`, and removes the name from it."""

    def __init__(self, catalogue: Catalogue, guard: Guard, frame: Frame, lacking: set[str]) -> None:
        self._catalogue = catalogue
        self._guard = guard
        self._frame = frame
        self._lacking = lacking
        self._gradient_names = {
            id(variable): name for name, variable in catalogue.gradients.items() if name in lacking
        }

    @contextlib.contextmanager
    def tapped(self, model: Any) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self._lacking & self._catalogue.activations:
                stack.enter_context(outputs_tapped(self._catalogue.layers, self._hear_outputs))
            for optimizer in models.optimizers(model) if self._gradient_names else ():
                stack.enter_context(gradients_tapped(optimizer, self._hear_gradients))
            yield

    def put_leftover_gradients(self) -> None:
        """A `train_step` that uses one of PyTorch's own optimizers leaves them on the weights."""
        for name in self._lacking & self._catalogue.gradients.keys():
            gradient = getattr(models.local_value(self._catalogue.gradients[name]), "grad", None)
            if gradient is not None:
                self._put(name, gradient)

    def _hear_outputs(self, layer_name: str, outputs: Any) -> None:
        with self._guard("read an activation", layer_name):
            for name, tensor in named_outputs(layer_name, outputs):
                # A layer within a tf.function of the user's has no values.
                if type(tensor).__name__ not in ("SymbolicTensor", "KerasTensor"):
                    self._catalogue.add_activation(name, tensor, self._catalogue.layers[layer_name])
                    self._put(name, tensor)

    def _hear_gradients(self, optimizer: Any, pairs: Iterable[tuple[Any, Any]]) -> None:
        with self._guard("read the gradients"):
            # Keras 2 has undone the scaling by now.
            scale = 1.0 if models.IS_KERAS_2 else to_number(models.loss_scale(optimizer))
            for gradient, variable in pairs:
                name = self._gradient_names.get(id(variable), "")
                if gradient is None or name not in self._lacking:
                    continue
                with self._frame.timed():
                    unscaled = gradient if scale == 1 else to_array(gradient) / scale
                self._put(name, unscaled)

    def _put(self, name: str, tensor: Any) -> None:
        if name in self._lacking:
            self._lacking.remove(name)
            self._frame.put(name, tensor)
