"""Finds a step's loss and gradients, and where its update begins."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tensorglass._estimator.dataflow import (
    PLACEHOLDERS,
    Dataflow,
    downstream_of,
    is_repeatable,
    origin_of,
    variables_written_by,
)
from tensorglass._estimator.framework import tf
from tensorglass._estimator.replay.functions import is_replayable
from tensorglass._estimator.replay.origins import is_backward
from tensorglass._estimator.step_tensors import StepTensors
from tensorglass._estimator.surroundings import Surroundings

_SUMS = {"Add", "AddV2", "AddN", "Identity"}


def find_losses(graph: Any, around: Surroundings) -> list[Any]:
    """What may be a run's loss, the likeliest first."""
    if around.spec is not None:
        return [around.spec.loss]
    if "loss" in around.metrics:
        return list(_averaged_by(graph.as_graph_element(around.metrics["loss"])))
    declared = reversed(graph.get_collection(tf.GraphKeys.LOSSES))
    return [
        *_differentiated(graph),
        *(one for one in declared if is_scalar(one) and one.graph is graph),
    ]


def is_scalar(element: Any) -> bool:
    is_float = isinstance(element, tf.Tensor) and element.dtype.is_floating
    return bool(is_float and element.shape.ndims == 0)


class StepResults:
    """Knows one kind of run. `ran` holds its ops, and `fed` the names of the tensors it feeds."""

    def __init__(self, flow: Dataflow, ran: set[Any], fed: set[str], losses: list[Any]) -> None:
        step = StepTensors(flow, ran, fed)
        found = {f"gradients/{name}": one.values for name, one in step.gradients().items()}
        loss = next((loss for loss in losses if not step.why_not(loss)), None)
        if loss is not None:
            found = {"loss": loss, **found}
        self.tensors = {name: one for name, one in found.items() if not step.why_not(one)}
        # Scaled gradients are meant to overflow at times, and their update is then skipped.
        is_scaled = any("current_loss_scale" in op.name for op in ran)
        self.checked = [
            one for name, one in self.tensors.items() if name == "loss" or not is_scaled
        ]
        # The writes that the results do not wait for.
        self.updates = {op for op in ran if variables_written_by(op)}
        self.updates -= flow.ops_run_by(self.tensors.values(), fed)


def only_computes(ops: set[Any]) -> bool:
    """Whether a run could execute these too, and need no more and do no more."""
    return not any(op.type in PLACEHOLDERS for op in ops) and all(
        is_repeatable(op) or is_replayable(op) or op.type.startswith("TensorArray") for op in ops
    )


def follows_gradients(results: StepResults, ran: set[Any]) -> set[Any]:
    gradients = [one.op for name, one in results.tensors.items() if name != "loss"]
    return downstream_of(gradients, ran)


def _averaged_by(metric: Any) -> Iterator[Any]:
    """Estimator's metric `loss` is a total over a count. Each batch adds its loss to the total."""
    total = origin_of(metric.op.inputs[0]) if metric.op.inputs else metric.op
    while total.type == "ReadVariableOp":
        total = origin_of(total.inputs[0])
    for op in total.outputs[0].consumers():
        if op.type.startswith("AssignAdd"):
            added = op.inputs[1]
            yield added.op.inputs[0] if added.op.type == "Sum" else added


def _differentiated(graph: Any) -> Iterator[Any]:
    """The first op of each backward pass is for the last forward op that needs one."""
    scopes = set()
    for op in graph.get_operations():
        forward = op._original_op
        scope = op.name.partition(f"/{forward.name}_grad")[0] if forward else None
        if forward is None or not is_backward(op) or scope in scopes:
            continue
        scopes.add(scope)
        if forward.outputs and is_scalar(loss := forward.outputs[0]):
            # A sum of scalars passes its gradient on without an op.
            while len(sums := _sums_of(loss, before=op)) == 1:
                [loss] = sums
            yield loss


def _sums_of(tensor: Any, before: Any) -> list[Any]:
    ops = [op for op in tensor.consumers() if op.type in _SUMS and op._id < before._id]
    return [op.outputs[0] for op in ops if is_scalar(op.outputs[0]) and not is_backward(op)]
