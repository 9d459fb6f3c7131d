"""Encodes a model as the summary that TensorBoard shows as its conceptual graph.

The JSON has the form of one flat functional model's. `to_json` itself would not do: it gives no
layers for a subclassed model, and TensorBoard fails on what it gives for constants and nesting.
"""

from __future__ import annotations

import contextlib
import inspect
import json
from typing import Any

from tensorglass._keras.layers import Node, Source, find_nodes
from tensorglass._keras.models import IS_KERAS_2

_LONGEST_SETTING = 400
# TensorProto's dtype, DT_STRING, and its empty shape.
_STRING_SCALAR = b"\x08\x07\x12\x00"


def encode_graph_summary(model: Any, is_training: bool) -> bytes:
    nodes = find_nodes(model, is_training)
    used = {source.node for node in nodes.values() for source in node.inputs}
    config = {
        "name": model.name,
        "layers": [_describe(name, node) for name, node in nodes.items()],
        "input_layers": [[name, 0, 0] for name, node in nodes.items() if not node.inputs],
        "output_layers": [[name, 0, 0] for name in nodes if name not in used],
    }
    text = json.dumps({"class_name": "Functional", "config": config})
    tensor = _STRING_SCALAR + _field(8, text.encode())
    plugin = _field(1, b"graph_keras_model") + _field(2, b"1")
    return _field(1, _field(1, b"keras") + _field(8, tensor) + _field(9, _field(1, plugin)))


def _describe(name: str, node: Node) -> dict[str, Any]:
    references = [_refer(source) for source in node.inputs]
    call = references if IS_KERAS_2 else {"args": references, "kwargs": {}}
    return {
        "name": name,
        "class_name": type(node.layer).__name__.encode("ascii", "backslashreplace").decode(),
        "config": {**_settings(node.layer), "name": name},
        "build_config": {"input_shape": _sizes(node.inputs[0].shape) if node.inputs else None},
        "inbound_nodes": [call] if references else [],
    }


def _refer(source: Source) -> Any:
    history = [source.node, 0, source.output]
    if IS_KERAS_2:
        return [*history, {}]
    config = {"shape": _sizes(source.shape), "keras_history": history}
    return {"class_name": "__keras_tensor__", "config": config}


def _sizes(shape: Any) -> list[int | None] | None:
    if shape is None or getattr(shape, "rank", 0) is None:
        return None
    return [None if size is None else int(size) for size in shape]


def _settings(layer: Any) -> dict[str, Any]:
    """The constructor's arguments, from attributes of the same names.

    Not from `get_config`, which on any backend spends seconds importing TensorFlow if it can.
    """
    settings = {}
    for name in [*inspect.signature(type(layer).__init__).parameters, "dtype", "trainable"]:
        # A key "layers" would mark the layer as a nested model. A user's property may raise.
        with contextlib.suppress(Exception):
            if name != "layers" and (value := getattr(layer, name)) is not None:
                settings[name] = _to_plain(value)
    if not isinstance(settings.get("dtype"), str):
        settings.pop("dtype", None)
    return settings


def _to_plain(setting: Any) -> Any:
    text = json.dumps(setting, skipkeys=True, default=_name_of)
    return json.loads(text) if len(text) <= _LONGEST_SETTING else text[:_LONGEST_SETTING] + "…"


def _name_of(value: Any) -> str:
    return value.__name__ if inspect.isroutine(value) else type(value).__name__


def _field(number: int, body: bytes) -> bytes:
    """A length-delimited protobuf field whose number is below 16."""
    head, size = bytearray([number << 3 | 2]), len(body)
    while size >= 0x80:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*head, size]) + body
