"""Makes the graph for `add_onnx_graph`. As in PyTorch, a node is named for its first output."""

from __future__ import annotations

import os
import re
from typing import Any

from tensorglass import _writer
from tensorglass._graphs.nodes import IO_OP, Node, Output, name_output

_LONGEST_ATTRIBUTE = 200


def encode_onnx_graph(path: Any) -> bytes:
    onnx = _import_onnx()
    graph = _load(onnx, path).graph
    shapes = {
        value.name: _shape(value) for value in (*graph.input, *graph.value_info, *graph.output)
    }
    shapes.update({weight.name: list(weight.dims) for weight in graph.initializer})
    sources = {value.name: _node_name(value.name) for value in (*graph.input, *graph.initializer)}
    nodes = [Node(name, "Variable", (), [Output(shapes[value])]) for value, name in sources.items()]

    # An optional input or output that is left out has an empty name.
    named = [(_node_name(next(filter(None, op.output), op.name)), op) for op in graph.node]
    for name, op in named:
        sources.update({value: name_output(name, slot) for slot, value in enumerate(op.output)})
    for name, op in named:
        inputs = [sources.get(value, value) for value in op.input if value]
        outputs = [Output(shapes.get(value)) for value in op.output]
        parameters = ", ".join(_describe(onnx, attribute) for attribute in op.attribute)
        nodes.append(Node(name, op.op_type, inputs, outputs, [("parameters", parameters)]))
    for value in graph.output:
        name, source = f"output/{_node_name(value.name)}", sources.get(value.name, value.name)
        nodes.append(Node(name, IO_OP, [source], [Output(shapes[value.name])]))
    return _writer.encode_graph_def(nodes)


def _import_onnx() -> Any:
    try:
        import onnx
    except ImportError as error:
        raise ImportError("add_onnx_graph needs the onnx package: pip install onnx") from error
    return onnx


def _load(onnx: Any, path: Any) -> Any:
    source = path if hasattr(path, "read") else os.fspath(path)
    problem = f"{source!r} is not an ONNX model. Give the file that torch.onnx.export wrote."
    try:
        model = onnx.load(source, load_external_data=False)
    except OSError:
        raise
    except Exception as error:
        raise ValueError(problem) from error
    if not model.graph.node and not model.graph.input:
        raise ValueError(problem)
    return model


def _node_name(value: str) -> str:
    """A name such as "x:0", from a converted TensorFlow model, would read as an output of "x"."""
    return re.sub(r":(\d+)$", r"_\1", value)


def _shape(value: Any) -> list[int] | None:
    tensor = value.type.tensor_type
    if not tensor.HasField("shape"):
        return None
    return [axis.dim_value if axis.HasField("dim_value") else -1 for axis in tensor.shape.dim]


def _describe(onnx: Any, attribute: Any) -> str:
    return str(onnx.helper.printable_attribute(attribute))[:_LONGEST_ATTRIBUTE]
