"""Recognises a variable's gradient in a graph, where nothing marks it as one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tensorglass._estimator.dataflow import origin_of

BACKWARD = re.compile(r"(^|/)(gradients(_\d+)?|gradient_tape)/")
_APPLIES = re.compile(r"(Resource)?(Sparse)?Apply")
_ACCUMULATES = re.compile(r"(Resource)?(Sparse)?AccumulatorApplyGradient")
_SCATTERS = re.compile(r"(Resource)?Scatter(Add|Sub)$")
_SUMS_REPEATS = re.compile(r"(?:^|/)update_(.+)/UnsortedSegmentSum$")
_DERIVES = re.compile(BACKWARD.pattern + r"(gradients/)?(?P<forward>.+)_grad(_\d+)?/")


class Gradient(NamedTuple):
    values: Any
    # Of a sparse gradient: the rows of the variable that the values are for.
    indices: Any = None


def taken_by(op: Any) -> tuple[str, Gradient] | None:
    """If the op is an optimiser's: the name of its variable, and the gradient."""
    kind = op.type
    if _APPLIES.match(kind) or _ACCUMULATES.match(kind):
        inputs = dict(zip((argument.name for argument in op.op_def.input_arg), op.inputs))
        names = [
            name for name in ("grad", "delta", "gradient", "gradient_values") if name in inputs
        ]
        if not names:
            return None
        gradient = Gradient(inputs[names[0]], inputs.get("indices", inputs.get("gradient_indices")))
        target = origin_of(op.inputs[0])
        if "Accumulator" in target.type:
            # SyncReplicasOptimizer names each one after its variable.
            return target.get_attr("shared_name").decode().partition(":")[0], gradient
        return target.name, gradient
    if kind == "UnsortedSegmentSum" and (scope := _SUMS_REPEATS.search(op.name)):
        # Where no one op makes a sparse update, as in Adam, it begins with this one.
        unique = op.inputs[1].op
        if unique.type == "Unique":
            return scope[1], Gradient(op.inputs[0], unique.inputs[0])
    if _SCATTERS.match(kind) and "update_" in op.name and op.inputs[2].op.type == "Mul":
        # Plain descent adds -gradient * rate, or subtracts gradient * rate.
        values = op.inputs[2].op.inputs[0]
        if kind.endswith("Add"):
            if values.op.type != "Neg":
                return None
            values = values.op.inputs[0]
        return origin_of(op.inputs[0]).name, Gradient(values, op.inputs[1])
    return None


def leaving_backward(ops: list[Any]) -> Iterator[tuple[Any, Any]]:
    """The dense results of backpropagation, each with the op for whose input it is the gradient."""
    used = {t.name: t for op in ops if not BACKWARD.search(op.name) for t in op.inputs}
    for tensor in used.values():
        op = tensor.op
        # A variable that is used twice has the sum of two gradients.
        while op.type == "AddN":
            op = op.inputs[0].op
        derived = _DERIVES.search(op.name) if BACKWARD.search(tensor.op.name) else None
        if derived is None or tensor.shape.ndims is None or not tensor.dtype.is_floating:
            continue
        forward = op_named(op.graph, derived["forward"])
        if forward is not None and "Gather" not in forward.type:
            yield tensor, forward


def op_named(graph: Any, name: str) -> Any:
    try:
        return graph.get_operation_by_name(name)
    except KeyError:
        return None
