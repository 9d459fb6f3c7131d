"""Listens to a model's methods for a while, and leaves no trace."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from tensorglass._keras import models
from tensorglass._keras.catalogue import named_outputs


@contextlib.contextmanager
def replaced(owner: Any, name: str, replacement: Any) -> Iterator[None]:
    """Goes round `setattr`, by which Keras would track the replacement as part of the model."""
    attributes = vars(owner)
    original = {name: attributes[name]} if name in attributes else {}
    attributes[name] = replacement
    try:
        yield
    finally:
        # What another has set since is theirs to keep.
        if attributes.get(name) is replacement:
            del attributes[name]
            attributes.update(original)


@contextlib.contextmanager
def outputs_tapped(
    layers: Mapping[str, Any], listener: Callable[[str, Any], None]
) -> Iterator[None]:
    """Gives the listener a layer's name and outputs after each of its calls."""
    with contextlib.ExitStack() as stack:
        for name, layer in layers.items():
            method = call_method(layer)
            tap = _tap(getattr(layer, method), name, listener)
            stack.enter_context(replaced(layer, method, tap))
        yield


def call_method(layer: Any) -> str:
    return "quantized_call" if getattr(layer, "quantization_mode", None) else "call"


def gradients_tapped(
    optimizer: Any, listener: Callable[[Any, Iterable[tuple[Any, Any]]], None]
) -> contextlib.AbstractContextManager[None]:
    """Before an update, gives the listener the optimizer, and each gradient with its variable."""

    def apply_gradients(grads_and_vars: Any, *arguments: Any, **keywords: Any) -> Any:
        pairs = list(grads_and_vars)
        listener(optimizer, pairs)
        return original(pairs, *arguments, **keywords)

    def apply(grads: Any, trainable_variables: Any = None) -> Any:
        variables = trainable_variables or getattr(optimizer, "_trainable_variables", ())
        listener(optimizer, zip(grads, variables))
        return original(grads, trainable_variables)

    def stateless_apply(optimizer_variables: Any, grads: Any, trainable_variables: Any) -> Any:
        listener(optimizer, zip(grads, optimizer._trainable_variables))
        return original(optimizer_variables, grads, trainable_variables)

    tap: Any = apply_gradients if models.IS_KERAS_2 else apply
    if models.backend() == "jax":
        tap = stateless_apply
    original = getattr(optimizer, tap.__name__)
    return replaced(optimizer, tap.__name__, tap)


def _tap(call: Any, name: str, listener: Callable[[str, Any], None]) -> Any:
    def tapped(*arguments: Any, **keywords: Any) -> Any:
        outputs = call(*arguments, **keywords)
        listener(name, outputs)
        return outputs

    return tapped


class FirstOutputs:
    """A listener that keeps each layer's first outputs, of those that can leave a traced function.

    One made within a nested loop, branch or function cannot.
    """

    def __init__(self, can_leave: Callable[[Any], bool]) -> None:
        self._can_leave = can_leave
        self.by_layer: dict[str, dict[str, Any]] = {}

    def hear(self, layer_name: str, outputs: Any) -> None:
        named = dict(named_outputs(layer_name, outputs))
        if all(map(self._can_leave, named.values())):
            self.by_layer.setdefault(layer_name, named)
