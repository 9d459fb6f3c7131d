"""Finds gradients and activations among the tensors that a training step computes anyway."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from tensorglass._estimator.dataflow import Dataflow, origin_of
from tensorglass._estimator.gradients import BACKWARD, Gradient, leaving_backward, taken_by

_STARTS_LAYER = re.compile(
    r"(Batch)?MatMul(V\d)?$|Einsum$|Conv[23]D(BackpropInput(V2)?)?$|DepthwiseConv2dNative$"
    r"|(Max|Avg)Pool(3D|V2)?$|LRN$|ResourceGather$"
)
_CONTINUES_LAYER = re.compile(r"(BiasAdd|FusedBatchNorm(V\d)?|SparseSegment(Sum|Mean|SqrtN))$")
_ENDS_LAYER = re.compile(r"(Relu6?|LeakyRelu|Elu|Selu|Tanh|Sigmoid|Softplus|Softsign)$")
_ADDS = {"Add", "AddV2"}
_WEIGHT_READS = {"ReadVariableOp", "Cast"}


class StepTensors:
    """Knows one kind of run. `ran` holds its ops, and `fed` the names of the tensors it feeds."""

    def __init__(self, flow: Dataflow, ran: set[Any], fed: set[str]) -> None:
        self._graph = flow.graph
        self._ran = ran
        self._fed = fed
        self._weights = {weight.name.partition(":")[0] for weight in flow.weights}
        # In the order of their making, in which an op follows its inputs.
        self._ops = [op for op in flow.graph.get_operations() if op in ran]
        self._nested = nested_ops(self._ops)

    def why_not(self, tensor: Any) -> str | None:
        """Why the step cannot hand the tensor over. Trying would fail it, or make it do more."""
        if tensor.name in self._fed:
            return None
        if tensor.op not in self._ran:
            return "The training step does not compute it."
        if tensor.op in self._nested or not self._graph.is_fetchable(tensor.op):
            return "It is inside a loop or a branch, from which TensorFlow cannot fetch it."
        return None

    def gradients(self) -> dict[str, Gradient]:
        """What the optimisers are given, by the variables' names."""
        found: dict[str, Gradient] = {}
        for op in self._ops:
            if (update := taken_by(op)) and update[0] in self._weights:
                parts = [None if part is None else self._outside(part) for part in update[1]]
                found.setdefault(update[0], Gradient(*parts))
        if len(found) < len(self._weights):
            for name, tensor in self._backpropagated().items():
                found.setdefault(name, Gradient(tensor))
        return found

    def _backpropagated(self) -> dict[str, Any]:
        """For optimisers made of plain arithmetic. Where there is doubt, there is no answer."""
        candidates: dict[str, list[Any]] = {}
        for tensor, forward in leaving_backward(self._ops):
            for given in forward.inputs:
                name = self._weight_in(given)
                if name is not None and given.shape.is_compatible_with(tensor.shape):
                    candidates.setdefault(name, []).append(tensor)
        return {name: tensors[0] for name, tensors in candidates.items() if len(tensors) == 1}

    def activations(self) -> Iterator[Any]:
        """Each layer's last tensor. An earlier one would undo a fusion, and change the rounding."""
        # For each op that ends a layer so far, whether a later one may be fused with it.
        layers: dict[Any, bool] = {}
        backward = set()
        for op in self._ops:
            if BACKWARD.search(op.name) or any(tensor.op in backward for tensor in op.inputs):
                backward.add(op)
                continue
            unfinished = [one for one in map(_before_reshaping, op.inputs) if layers.get(one)]
            is_sum = op.type in _ADDS and (bool(unfinished) or self._adds_bias(op))
            if is_sum or _CONTINUES_LAYER.match(op.type) or _ENDS_LAYER.match(op.type):
                for earlier in unfinished:
                    layers.pop(earlier, None)
                layers[op] = not _ENDS_LAYER.match(op.type)
            elif _STARTS_LAYER.match(op.type):
                layers[op] = "Pool" not in op.type
        return (op.outputs[0] for op in layers if op.outputs[0].shape.ndims != 0)

    def _adds_bias(self, op: Any) -> bool:
        return sum(bool(self._weight_in(t)) for t in op.inputs) == 1

    def _weight_in(self, tensor: Any) -> str | None:
        while (op := origin_of(tensor)).type in _WEIGHT_READS:
            tensor = op.inputs[0]
        return op.name if op.name in self._weights else None

    def _outside(self, tensor: Any) -> Any:
        """An update that is skipped at times, as with loss scaling, lies inside a branch."""
        while self.why_not(tensor) and tensor.op.type in ("Switch", "Identity"):
            tensor = tensor.op.inputs[0]
        return tensor


def _before_reshaping(tensor: Any) -> Any:
    while tensor.op.type in ("Identity", "Reshape", "Squeeze"):
        tensor = tensor.op.inputs[0]
    return tensor.op


def nested_ops(ops: list[Any]) -> set[Any]:
    """Those inside a loop or a branch. `Graph.is_fetchable` misses them in an imported graph."""
    depths: dict[Any, int] = {}
    for op in ops:
        kind = op.type.removeprefix("Ref")
        if not depths and kind not in ("Enter", "Switch"):
            continue
        inputs = [tensor.op for tensor in op.inputs]
        depth = max((depths.get(other, 0) for other in (*inputs, *op.control_inputs)), default=0)
        is_of_loop = any(other.type in ("LoopCond", "NextIteration") for other in inputs)
        if kind == "Enter" or (kind == "Switch" and not is_of_loop):
            depth += 1
        elif kind == "Exit" or (kind == "Merge" and not is_of_loop):
            depth -= 1
        if depth > 0:
            depths[op] = depth
    return set(depths)
