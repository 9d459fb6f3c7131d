"""Tells from a graph's edges what a `session.run` does."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from tensorglass._estimator.framework import tf

_WRITES = re.compile(r"Assign|(Resource)?(Scatter|CountUpTo|StridedSliceAssign)")
_OPTIMIZES = re.compile(r"(Resource)?(Sparse)?(Accumulator)?Apply")
_CALLS = {"If", "While", "Case", "StatefulPartitionedCall"}
_FORWARDS = {"Identity", "Switch", "RefSwitch", "Enter", "RefEnter"}
_TAKES_INPUT = re.compile(r"IteratorGetNext|Dequeue|ReaderRead|Unstage")
_ITERATORS = re.compile(r"Iterator(V\d|FromStringHandle(V\d)?)?$")
PLACEHOLDERS = {"Placeholder", "PlaceholderV2"}
VARIABLES = {"Variable", "VariableV2", "VarHandleOp"}
_READS = {*VARIABLES, "ReadVariableOp", "VarIsInitializedOp"}


class Dataflow:
    def __init__(self, graph: Any) -> None:
        self.graph = graph
        self.global_step = _first_copy(tf.train.get_global_step(graph))
        self.weights = [*map(_first_copy, graph.get_collection(tf.GraphKeys.TRAINABLE_VARIABLES))]
        model = [*self.weights, *([] if self.global_step is None else [self.global_step])]
        self._model = {variable.name.partition(":")[0] for variable in model}
        self._initializers = {getattr(variable, "initializer", None) for variable in model}

    def elements(self, structure: Any) -> list[Any]:
        """The ops and tensors of fetches or of a feed's keys."""
        leaves = tf.nest.flatten(structure, expand_composites=False)
        parts = [part for leaf in leaves for part in _components(leaf)]
        return [self.graph.as_graph_element(part) for part in parts]

    def ops_run_by(self, fetches: Iterable[Any], fed: set[str]) -> set[Any]:
        """`fed` holds the names of tensors."""
        found = set()
        pending = [getattr(fetch, "op", fetch) for fetch in fetches if fetch.name not in fed]
        while pending:
            op = pending.pop()
            if op not in found:
                found.add(op)
                pending += [tensor.op for tensor in op.inputs if tensor.name not in fed]
                pending += op.control_inputs
        return found

    def trains(self, op: Any) -> bool:
        """Whether the op changes a weight or the global step."""
        if _OPTIMIZES.match(op.type):
            return True
        if op.type in _CALLS:
            return any(self._is_of_model(tensor) for tensor in _written_by_call(op))
        is_write = _WRITES.match(op.type) and op not in self._initializers
        return bool(is_write) and self._is_of_model(op.inputs[0])

    def _is_of_model(self, tensor: Any) -> bool:
        return origin_of(tensor).name in self._model


def origin_of(tensor: Any) -> Any:
    """The op that made it, past those that only pass it on."""
    while tensor.op.type in _FORWARDS:
        tensor = tensor.op.inputs[0]
    return tensor.op


def variables_written_by(op: Any) -> list[Any]:
    """The ops of those variables."""
    if op.type in _CALLS:
        targets = [tensor for tensor in _written_by_call(op) if tensor.dtype == tf.resource]
    elif _OPTIMIZES.match(op.type):
        targets = [tensor for tensor in op.inputs if is_reference(tensor)]
    else:
        targets = op.inputs[:1] if _WRITES.match(op.type) else []
    return [origin for origin in map(origin_of, targets) if origin.type in VARIABLES]


def is_reference(tensor: Any) -> bool:
    return bool(tensor.dtype == tf.resource or tensor.dtype != tensor.dtype.base_dtype)


def downstream_of(ops: Iterable[Any], among: set[Any]) -> set[Any]:
    """The ops themselves, and all that wait for them."""
    followers: dict[Any, list[Any]] = {}
    for op in among:
        for earlier in (*(tensor.op for tensor in op.inputs), *op.control_inputs):
            followers.setdefault(earlier, []).append(op)
    found = set()
    pending = list(ops)
    while pending:
        if (op := pending.pop()) not in found:
            found.add(op)
            pending += followers.get(op, ())
    return found


def takes_input(op: Any) -> bool:
    """Whether running the op uses up a batch."""
    if op.type in _CALLS:
        return any(_ITERATORS.search(tensor.op.type) for tensor in op.inputs)
    return bool(_TAKES_INPUT.search(op.type))


def is_repeatable(op: Any) -> bool:
    """Whether running the op once more changes nothing."""
    return op.type in _READS or not (op.op_def.is_stateful or _WRITES.match(op.type))


def _first_copy(variable: Any) -> Any:
    """Fetching a mirrored variable itself would add an op to the graph."""
    return getattr(variable, "values", [variable])[0]


def _written_by_call(op: Any) -> list[Any]:
    try:
        only_read = op.get_attr("_read_only_resource_inputs")
    except ValueError:
        only_read = []
    return [tensor for index, tensor in enumerate(op.inputs) if index not in only_read]


def _components(value: Any) -> list[Any]:
    if isinstance(value, (tf.SparseTensor, tf.IndexedSlices)):
        parts = (value.indices, value.values, value.dense_shape)
        return [part for part in parts if part is not None]
    if isinstance(value, tf.RaggedTensor):
        return [value.flat_values, *value.nested_row_splits]
    return [value]
