"""Makes the graph for `add_graph` from a TorchScript trace, under the names that PyTorch gives."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from tensorglass import _writer
from tensorglass._graphs.nodes import IO_OP, Node, Output

_GET_ATTRIBUTE = "prim::GetAttr"
# What a trace calls the model in its scopes.
_ROOT_ALIAS = "__module"


def encode_traced_graph(
    model: Any, input_to_model: Any, verbose: bool, use_strict_trace: bool
) -> bytes:
    torch = _import_torch()
    if not callable(model):
        raise TypeError(f"add_graph takes a torch.nn.Module, not a {type(model).__name__}.")
    if input_to_model is None and not isinstance(
        model, (torch.jit.ScriptModule, torch.jit.ScriptFunction)
    ):
        raise TypeError(
            "add_graph runs the model, so it needs an example: add_graph(model, batch)."
        )
    # A compiled module cannot be traced, but the one inside it can.
    model = getattr(model, "_orig_mod", model)
    with _left_unchanged(model, torch):
        trace = torch.jit.trace(model, input_to_model, strict=use_strict_trace)
    # Inlining in place numbers the values as PyTorch's add_graph does, but not on the user's graph.
    graph = trace.graph.copy() if trace is model else trace.graph
    torch._C._jit_pass_inline(graph)
    if verbose:
        print(graph)
    return _writer.encode_graph_def(_to_nodes(graph, _Scopes(trace)))


def _import_torch() -> Any:
    try:
        import torch
    except ImportError as error:
        raise ImportError(
            "add_graph traces a PyTorch model, but PyTorch is not installed. For a TensorFlow "
            "graph, call writer.file_writer.add_graph_def."
        ) from error
    return torch


@contextlib.contextmanager
def _left_unchanged(model: Any, torch: Any) -> Iterator[None]:
    """Puts the model in evaluation mode, then restores each module's own mode and its buffers."""
    modules = list(model.modules()) if isinstance(model, torch.nn.Module) else []
    modes = [(module, module.training) for module in modules]
    buffers = [
        (module, name, buffer, buffer.detach().clone())
        for module in modules
        for name, buffer in module.named_buffers(recurse=False)
        if not torch.nn.parameter.is_lazy(buffer)
    ]
    try:
        if modules:
            model.train(False)
        yield
    finally:
        if modules:
            model.train(modes[0][1])
        for module, was_training in modes:
            module.training = was_training
        for module, name, buffer, value in buffers:
            # Through `data`, so that a backward pass that is still to come sees no change.
            if buffer.shape != value.shape or buffer.layout != torch.strided:
                buffer.data = value
            elif not buffer.is_meta and not torch.equal(buffer, value):
                buffer.data.copy_(value)
            setattr(module, name, buffer)


class _Scopes:
    """Turns a trace's "__module.a/__module.a.b" into "Net/Block[a]/Linear[b]"."""

    def __init__(self, trace: Any) -> None:
        self._root = _class_name(trace)
        modules = trace.named_modules(prefix=_ROOT_ALIAS) if hasattr(trace, "named_modules") else []
        self._labels = {
            alias: f"{_class_name(module)}[{_last_part(alias)}]" for alias, module in modules
        }

    def of(self, node: Any) -> str:
        is_attribute = node.kind() == _GET_ATTRIBUTE
        aliases = _attribute_aliases(node) if is_attribute else node.scopeName().split("/")
        labels = [self._labels.get(alias, _last_part(alias)) for alias in aliases if alias]
        return "/".join([self._root, *labels])


def _class_name(module: Any) -> str:
    return str(getattr(module, "_name", None) or getattr(module, "original_name", "Module"))


def _last_part(alias: str) -> str:
    return alias.rpartition(".")[2]


def _attribute_aliases(node: Any) -> list[str]:
    owner = node.input().node()
    outer = _attribute_aliases(owner) if owner.kind() == _GET_ATTRIBUTE else []
    return [*outer, f"{outer[-1] if outer else _ROOT_ALIAS}.{node.s('name')}"]


def _to_nodes(graph: Any, scopes: _Scopes) -> list[Node]:
    """One node for each value. Modules are values too, but show as scopes."""
    names: dict[str, str] = {}
    nodes = []

    def add(value: Any, scope: str, op: str, inputs: list[str], attributes: str) -> None:
        name = names[value.debugName()] = f"{scope}/{value.debugName()}"
        nodes.append(Node(name, op, inputs, _outputs(value), [("attr", attributes)]))

    for value in graph.inputs():
        if value.uses() and not _is_module(value):
            add(value, "input", IO_OP, [], "")
    for node in graph.nodes():
        inputs = [names[key] for value in node.inputs() if (key := value.debugName()) in names]
        for value in node.outputs():
            if not (node.kind() == _GET_ATTRIBUTE and _is_module(value)):
                add(value, scopes.of(node), node.kind(), inputs, _describe_attributes(node))
    for number, value in enumerate(graph.outputs(), 1):
        inputs = [names[value.debugName()]]
        nodes.append(
            Node(f"output/output.{number}", IO_OP, inputs, _outputs(value), [("attr", "")])
        )
    return nodes


def _is_module(value: Any) -> bool:
    return bool(value.type().kind() == "ClassType")


def _outputs(value: Any) -> list[Output]:
    return [Output(value.type().sizes())] if value.isCompleteTensor() else []


def _describe_attributes(node: Any) -> str:
    values = {name: getattr(node, node.kindOf(name))(name) for name in node.attributeNames()}
    # TensorBoard's page mishandles single quotes.
    return str(values).replace("'", " ")
