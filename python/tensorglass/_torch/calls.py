"""Turns one call of a module, and the functions that it calls, into ops."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import Module

from tensorglass._torch import tensors
from tensorglass._torch.flow import Flow
from tensorglass._torch.models import class_name
from tensorglass._torch.ops import Op, Scope
from tensorglass._torch.stopwatch import Cost

_CPU = torch.device("cpu")
_OPERATORS = {"truediv": "div", "rdiv": "div", "rsub": "sub", "rpow": "pow"}


class Inputs(NamedTuple):
    """An op's tensors, as they were before it ran."""

    tensors: list[Tensor]
    sources: list[str]
    versions: dict[int, int]
    buffers: tensors.Buffers


class ModuleCall:
    """The time that a module spends in Python goes to its next op, or else to its last."""

    def __init__(self, flow: Flow, scope: Scope, module: Module, arguments: Any) -> None:
        self.flow = flow
        self.scope = scope
        self.between_ops = Cost()
        self.has_children = False
        self._module = module
        self._last_op: Op | None = None
        self._inputs = self.read_inputs(arguments)

    def read_inputs(self, arguments: Any) -> Inputs:
        found = tensors.tensors_in(arguments)
        versions = {id(tensor): tensors.version_of(tensor) for tensor in found}
        sources = self.flow.sources_of(found, self.scope)
        return Inputs(found, sources, versions, tensors.buffers_of(found))

    def add_function(
        self, function: Callable[..., Any], inputs: Inputs, result: Any, cost: Cost
    ) -> None:
        changed = [t for t in inputs.tensors if tensors.version_of(t) != inputs.versions[id(t)]]
        made = [t for t in tensors.tensors_in(result) if id(t) not in inputs.versions]
        # Such as `size`, or `to` where there is nothing to convert.
        if not made and not changed:
            self.between_ops.take_time_of(cost)
            return
        op = self._add_op(_function_name(function), inputs, made or changed, cost)
        for tensor in () if made else changed:
            if tensor._base is not None:
                self.flow.bind(tensor._base, op)

    def end(self, result: Any) -> None:
        results = tensors.tensors_in(result)
        if self._last_op is None and not self.has_children:
            self._add_whole(results)
            return
        self.flow.sources_of(results, self.scope)
        if self._last_op is not None:
            self._last_op.cost.nanos += self.between_ops.nanos
        else:
            name = f"{self.scope.path}/python"
            self.flow.overheads.append(Op(name, "Python", _CPU, cost=self.between_ops))

    def _add_whole(self, results: list[Tensor]) -> None:
        """For a module whose ops cannot be seen, as in TorchScript, or that has none."""
        state = self.read_inputs([*self._module.parameters(), *self._module.buffers()])
        own = self._inputs
        inputs = Inputs(own.tensors, own.sources + state.sources, {}, own.buffers | state.buffers)
        self._add_op(class_name(self._module), inputs, results, Cost())

    def _add_op(self, label: str, inputs: Inputs, results: list[Tensor], cost: Cost) -> Op:
        cost.take_time_of(self.between_ops)
        device = next((tensor.device for tensor in results + inputs.tensors), _CPU)
        op = Op(self.scope.name(label), f"torch::{label}", device, inputs.sources, cost=cost)
        if results:
            op.attributes.append(("dtype", str(results[0].dtype).removeprefix("torch.")))
        if not self._module._modules and (settings := self._module.extra_repr()):
            op.attributes.append(("module", settings))
        self.flow.add_op(op, results, inputs.buffers)
        self._last_op = op
        return op


def named_arguments(module: Module, arguments: Any, keywords: Any) -> Iterator[tuple[str, Tensor]]:
    """By the names that `forward` gives them."""
    try:
        parameters = inspect.signature(module.forward).parameters.values()
        names = [one.name for one in parameters if one.kind <= one.POSITIONAL_OR_KEYWORD]
    except (TypeError, ValueError):
        names = []
    for index, value in enumerate(arguments):
        yield from tensors.named_tensors(value, names[index] if index < len(names) else "input")
    for name, value in keywords.items():
        yield from tensors.named_tensors(value, name)


def _function_name(function: Any) -> str:
    name = getattr(function, "__name__", type(function).__name__)
    if name == "__get__":  # A property, such as `T`.
        name = getattr(function.__self__, "__name__", "attribute")
    if name.startswith("__"):
        name = name.strip("_")
    return str(_OPERATORS.get(name, name))
