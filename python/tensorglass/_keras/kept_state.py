"""Undoes what one more run of a user's `call` changes, so that the training goes as it would."""

from __future__ import annotations

import contextlib
import operator
import random
from collections import deque
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np

from tensorglass._arrays import is_torch_tensor
from tensorglass._keras.models import IS_KERAS_2, backend

# Also ends the search in a container that holds itself.
_DEEPEST = 4
# A larger array or container is data, such as a vocabulary, and too costly to copy or search.
_MOST_ELEMENTS = 100_000


@contextlib.contextmanager
def state_kept(model: Any) -> Iterator[None]:
    """Keeps the variables, the layers' attributes and the global random generators."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(generators_kept())
        stack.enter_context(attributes_kept(model))
        stack.enter_context(keras.StatelessScope())
        if backend() == "torch":
            import torch

            gpus = [torch.cuda.current_device()] if torch.cuda.is_initialized() else []
            stack.enter_context(torch.random.fork_rng(gpus))
        elif backend() == "tensorflow":
            import tensorflow as tf

            # Within a graph that never runs, TensorFlow's own assignments and draws do nothing.
            stack.enter_context(tf.__internal__.FuncGraph("unused").as_default())
        yield


@contextlib.contextmanager
def generators_kept() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        yield


@contextlib.contextmanager
def attributes_kept(model: Any) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for layer in model._flatten_layers():
            # One that this call builds cannot be unbuilt, so it loses only the call's records.
            records = [layer._inbound_nodes, layer._outbound_nodes]
            _keep(vars(layer) if layer.built else records, stack, 0)
            if IS_KERAS_2 and hasattr(layer, "_random_generator"):
                # Its seed counts the times that the layer was traced.
                _keep(vars(layer._random_generator), stack, 0)
        yield


def _keep(value: Any, stack: contextlib.ExitStack, depth: int) -> None:
    if isinstance(value, (dict, list, tuple, set, deque)):
        saved = _contents(value)
        stack.callback(_refill, value, saved)
        if depth < _DEEPEST and len(value) <= _MOST_ELEMENTS:
            for part in saved:
                _keep(part, stack, depth + 1)
    elif isinstance(value, np.random.Generator):
        stack.callback(setattr, value.bit_generator, "state", value.bit_generator.state)
    elif isinstance(value, np.random.RandomState):
        stack.callback(value.set_state, value.get_state(legacy=False))
    elif type(value) is random.Random:
        stack.callback(value.setstate, value.getstate())
    elif isinstance(value, np.ndarray) and value.flags.writeable and value.size <= _MOST_ELEMENTS:
        stack.callback(np.copyto, value, value.copy())
    elif is_torch_tensor(value) and _is_small_buffer(value):
        stack.callback(_reset_tensor, value, value.clone(), value._version)


def _is_small_buffer(tensor: Any) -> bool:
    return not (tensor.requires_grad or tensor.is_inference() or tensor.numel() > _MOST_ELEMENTS)


def _contents(container: Any) -> list[Any]:
    """Of a dict, its keys and values in turn."""
    if isinstance(container, dict):
        return [part for item in container.items() for part in item]
    return list(container)


def _refill(container: Any, saved: list[Any]) -> None:
    # Keras and TensorFlow track the changes to their containers, so make none without need.
    now = _contents(container)
    if isinstance(container, tuple) or (
        len(now) == len(saved) and all(map(operator.is_, now, saved))
    ):
        return
    if isinstance(container, list):
        container[:] = saved
    elif isinstance(container, dict):
        items = dict(zip(saved[::2], saved[1::2]))
        for key in container.keys() - items.keys():
            del container[key]
        for key, value in items.items():
            if key not in container or container[key] is not value:
                container[key] = value
    else:
        container.clear()
        (container.update if isinstance(container, set) else container.extend)(saved)


def _reset_tensor(tensor: Any, saved: Any, version: int) -> None:
    if tensor._version != version:
        tensor.copy_(saved)
