"""Records how tensors flow from op to op in one forward pass."""

from __future__ import annotations

import re
import weakref
from collections.abc import Callable, Iterable
from typing import NamedTuple

from torch import Tensor
from torch.autograd.graph import Node as Function
from torch.nn import Parameter

from tensorglass._graphs.nodes import IO_OP, name_output
from tensorglass._torch import backward, tensors
from tensorglass._torch.ops import BUFFER_OP, PARAMETER_OP, Op, Scope, instant

_CLAIM = "tensorglass"


class _Claim(NamedTuple):
    """Kept in a function of autograd's, to say which op it came from."""

    flow: weakref.ref[Flow]
    op: Op


class Flow:
    """`state` names the model's parameters and buffers by their ids.

    `time_backward` is told of each function of autograd's, with the op that is to pay for it.
    """

    def __init__(
        self,
        root: Scope,
        state: dict[int, str],
        time_backward: Callable[[Flow, Op, Function], None],
    ) -> None:
        self.root = root
        self.ops: list[Op] = []
        # The time of modules that have no op of their own to carry it.
        self.overheads: list[Op] = []
        self.used_state: set[str] = set()
        self.has_backward = False
        self._state = state
        self._time_backward = time_backward
        self._inputs, self._outputs = Scope("input"), Scope("output")
        self._sources: dict[int, tuple[weakref.ref[Tensor], Op, int]] = {}

    def add_inputs(self, named: Iterable[tuple[str, Tensor]]) -> None:
        """For the arguments of a call from outside the model."""
        for name, tensor in named:
            is_known = self._known(tensor) or id(tensor) in self._state
            if not is_known and not self._recover(tensor, self.root):
                self._add_source(tensor, self._inputs.name(name), IO_OP)

    def add_outputs(self, named: Iterable[tuple[str, Tensor]]) -> None:
        for name, tensor in named:
            inputs, outputs = self.sources_of([tensor], self.root), [tensors.describe(tensor)]
            op = Op(self._outputs.name(name), IO_OP, tensor.device, inputs, outputs, cost=instant())
            self.ops.append(op)

    def sources_of(self, inputs: Iterable[Tensor], scope: Scope) -> list[str]:
        """The outputs that these tensors are. Ask before an op runs, as it may change them."""
        return [self._source_of(tensor, scope) for tensor in inputs]

    def add_op(self, op: Op, results: list[Tensor], before: tensors.Buffers) -> None:
        """`before` has the buffers of the op's inputs."""
        self.ops.append(op)
        kept = list(results)
        for slot, result in enumerate(results):
            op.outputs.append(tensors.describe(result))
            self.bind(result, op, slot)
            for function in self._claim(result, op):
                kept += backward.saved_tensors(function)
        op.cost.allocated_bytes = tensors.new_bytes(kept, before)

    def bind(self, tensor: Tensor, op: Op, slot: int = 0) -> None:
        self._sources[id(tensor)] = weakref.ref(tensor), op, slot

    def end(self) -> None:
        """Lets go of the tensors. PyTorch cannot swap one that has a weak reference."""
        self._sources.clear()

    def _known(self, tensor: Tensor) -> tuple[Op, int] | None:
        entry = self._sources.get(id(tensor))
        return entry[1:] if entry and entry[0]() is tensor else None

    def _source_of(self, tensor: Tensor, scope: Scope) -> str:
        known, function = self._known(tensor), tensor.grad_fn
        if known is None:
            op = self._recover(tensor, scope) or self._add_state(tensor, scope)
            return op.name
        op, slot = known
        if function is not None and not _is_claimed(function):
            if backward.is_custom(function):
                # Its forward was seen op by op, and only afterwards got this one backward.
                return self._add_unseen(tensor, scope, [name_output(op.name, slot)]).name
            self._claim(tensor, op)  # A view gets a new function when its base changes.
        return name_output(op.name, slot)

    def _recover(self, tensor: Tensor, scope: Scope) -> Op | None:
        """Finds through autograd's graph where a tensor came from that no seen op made."""
        if tensor.grad_fn is None:
            return None
        unknown, known, leaves = backward.explore(tensor.grad_fn, _is_claimed)
        claims: list[_Claim] = [function.metadata[_CLAIM] for function in known]
        sources = [claim.op for claim in claims if claim.flow() is self]
        if sources and not unknown:
            return sources[0]
        inputs = [op.name for op in sources]
        inputs += self.sources_of([leaf for leaf in leaves if id(leaf) in self._state], scope)
        return self._add_unseen(tensor, scope, inputs) if inputs else None

    def _add_unseen(self, tensor: Tensor, scope: Scope, inputs: list[str]) -> Op:
        assert tensor.grad_fn is not None
        label = re.sub(r"^.*::|Backward\d*$", "", tensor.grad_fn.name())
        op = Op(scope.name(label), f"torch::{label}", tensor.device, inputs, cost=instant())
        op.outputs.append(tensors.describe(tensor))
        self.ops.append(op)
        self.bind(tensor, op)
        self._claim(tensor, op)
        return op

    def _add_state(self, tensor: Tensor, scope: Scope) -> Op:
        """A shared parameter is shown where it is first used."""
        name = self._state.get(id(tensor))
        kind = "torch::Tensor" if name is None else BUFFER_OP
        if name is not None:
            self.used_state.add(name)
        label = scope.relative(name or "tensor")
        is_parameter = isinstance(tensor, Parameter)
        op = self._add_source(tensor, scope.name(label), PARAMETER_OP if is_parameter else kind)
        if is_parameter:
            op.attributes.append(("requires_grad", str(tensor.requires_grad)))
        return op

    def _add_source(self, tensor: Tensor, name: str, kind: str) -> Op:
        op = Op(name, kind, tensor.device, outputs=[tensors.describe(tensor)], cost=instant())
        op.attributes.append(("dtype", str(tensor.dtype).removeprefix("torch.")))
        self.ops.append(op)
        self.bind(tensor, op)
        # What made it lies outside the model. The claim keeps the model's ops from taking that on.
        if tensor.grad_fn is not None:
            tensor.grad_fn.metadata.setdefault(_CLAIM, _Claim(weakref.ref(self), op))
        return op

    def _claim(self, tensor: Tensor, op: Op) -> list[Function]:
        """Gives `op` the functions behind the tensor that no op has yet."""
        if tensor.grad_fn is None:
            return []
        functions, _, _ = backward.explore(tensor.grad_fn, _is_claimed)
        for function in functions:
            if op.backward is None:
                kind = f"autograd::{function.name().rpartition('::')[2]}"
                op.backward = Op(f"{op.name}.backward", kind, op.device, [op.name])
            function.metadata[_CLAIM] = _Claim(weakref.ref(self), op)
            self._time_backward(self, op.backward, function)
        return functions


def _is_claimed(function: Function) -> bool:
    return _CLAIM in function.metadata
