"""Finds a model's layers, and which feeds which."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import keras

from tensorglass._keras.kept_state import state_kept
from tensorglass._keras.models import IS_KERAS_2, unused_name


class Source(NamedTuple):
    node: str
    output: int
    shape: Any


class Node(NamedTuple):
    layer: Any
    inputs: Sequence[Source]


def find_nodes(model: Any, is_training: bool) -> dict[str, Node]:
    """One node for each call of a layer, by its path through the nested models."""
    nodes: dict[str, Node] = {}
    if _is_wired(model):
        _add_graph(nodes, model.outputs, "", {})
        return nodes
    if not IS_KERAS_2:
        try:
            with state_kept(model):
                _add_graph(nodes, _call_symbolically(model, is_training), "", {})
        except Exception as error:
            # The usual cause is a backend's own function, which takes no symbolic tensor.
            logging.getLogger("tensorglass").debug("Could not follow `call`", exc_info=error)
            nodes.clear()
    if not nodes:
        _add_unwired(nodes, model, "")
    return nodes


def _is_wired(layer: Any) -> bool:
    if not isinstance(layer, keras.Model):
        return False
    outputs = getattr(layer, "outputs", None)
    return isinstance(outputs, list) and bool(outputs) and all(map(_is_symbolic, outputs))


def _is_symbolic(tensor: Any) -> bool:
    return hasattr(tensor, "_keras_history")


def _add_graph(
    nodes: dict[str, Node], outputs: Sequence[Any], scope: str, sources: dict[int, Source]
) -> list[Source]:
    """`sources` has the tensors that come from outside, by id. No recursion, as models are deep."""
    pending = list(outputs)[::-1]
    while pending:
        if id(pending[-1]) in sources:
            pending.pop()
            continue
        layer, call_index, _ = pending[-1]._keras_history
        call = layer._inbound_nodes[call_index]
        inputs = [] if call.is_input else call.keras_inputs if IS_KERAS_2 else call.input_tensors
        if missing := [tensor for tensor in inputs if id(tensor) not in sources]:
            pending += missing[::-1]
            continue
        given = [sources[id(tensor)] for tensor in inputs]
        results = leaves(call.outputs)
        made = _add_call(nodes, layer, scope, given, results)
        sources.update(zip(map(id, results), made))
        # A model whose output is its input gives a copy of the tensor that the call recorded.
        tensor = pending.pop()
        sources.setdefault(id(tensor), made[tensor._keras_history[2]])
    return [sources[id(tensor)] for tensor in outputs]


def _add_call(
    nodes: dict[str, Node], layer: Any, scope: str, given: list[Source], results: list[Any]
) -> list[Source]:
    taken = {path[len(scope) :].split("/")[0] for path in nodes} if _is_wired(layer) else ()
    name = unused_name(scope + unused_name(layer.name, taken), nodes)
    if _is_wired(layer) and len(layer.outputs) == len(results):
        return _add_graph(nodes, layer.outputs, f"{name}/", dict(zip(map(id, layer.inputs), given)))
    nodes[name] = Node(layer, given)
    return [Source(name, i, getattr(result, "shape", None)) for i, result in enumerate(results)]


def leaves(structure: Any) -> list[Any]:
    if isinstance(structure, dict):
        structure = [structure[key] for key in sorted(structure)]
    if isinstance(structure, (list, tuple)):
        return [leaf for item in structure for leaf in leaves(item)]
    return [structure]


def _call_symbolically(model: Any, is_training: bool) -> list[Any]:
    """Calls a subclassed model as a functional one is built."""
    arguments = {}
    for key, shapes in model._build_shapes_dict.items():
        arguments[key.removesuffix("_shape")] = keras.tree.map_shape_structure(_to_input, shapes)
    # With one input, the shape goes by the name that `build` gives it, which `call` need not share.
    positional = [arguments.popitem()[1]] if len(arguments) == 1 else []
    if "training" in inspect.signature(model.call).parameters:
        arguments["training"] = is_training
    # Keras's own refuses a symbolic loss, such as a variational autoencoder would give it.
    vars(model)["add_loss"] = lambda loss: None
    try:
        return list(filter(_is_symbolic, leaves(model.call(*positional, **arguments))))
    finally:
        del vars(model)["add_loss"]


def _to_input(shape: Any) -> Any:
    return None if shape is None else keras.Input(batch_shape=shape, name="input")


def _add_unwired(nodes: dict[str, Node], model: Any, scope: str) -> None:
    """The layers alone, with only the connections that are certain."""
    previous: list[Source] = []
    for layer in model.layers or [model]:
        name = unused_name(scope + layer.name, nodes)
        if layer is not model and _is_wired(layer):
            made = _add_graph(nodes, layer.outputs, f"{name}/", {})
        elif layer is not model and isinstance(layer, keras.Model):
            _add_unwired(nodes, layer, f"{name}/")
            made = []
        else:
            nodes[name] = Node(layer, previous)
            made = [Source(name, 0, None)]
        previous = made if isinstance(model, keras.Sequential) else []
