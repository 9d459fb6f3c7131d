"""Decides which ops of a step are run again, and which values the step itself must hand over."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from tensorglass._estimator.dataflow import PLACEHOLDERS, VARIABLES, origin_of, variables_written_by
from tensorglass._estimator.framework import tf
from tensorglass._estimator.replay.functions import SKIPPED, is_call, is_replayable
from tensorglass._estimator.step_tensors import nested_ops

_TAKES_OUT = {"Identity", "TensorListStack", "TensorListConcatV2"}
_LOOKS_UP = {"ResourceGather", "ResourceGatherNd", "Gather", "GatherV2", "GatherNd"}


class Plan:
    """For one kind of run.

    An op that would not give the same again, such as one that takes a batch or draws random
    numbers, is a source: the step hands its outputs over. So is an op that needs what a source
    cannot hand over, such as a handle or a tensor inside a loop.
    """

    def __init__(
        self, ops: set[Any], fed: set[str], results: Iterable[Any], fetches_all: bool = False
    ) -> None:
        """`ops` is the step up to its update, and `fed` holds the names of the tensors it feeds.

        With `fetches_all` every op is a source, and no variable is copied.
        """
        self._fetches_all = fetches_all
        self.fed = fed
        self._results = {tensor.name for tensor in results}
        listed = sorted(ops, key=lambda op: op._id)
        self._nested = nested_ops(listed)
        self._used = {tensor.name for op in ops for tensor in op.inputs}
        self._written = {variable for op in ops for variable in variables_written_by(op)}
        self.sources: set[Any] = set()
        # The outputs of sources that stay inside the session, by name.
        self._hidden: set[str] = set()
        # By name, like `fed`.
        self.handed_over: dict[str, Any] = {}
        for op in in_order(listed, self._needs):
            if self._is_source(op):
                self._add_source(op)
        givers = {tensor.op for tensor in self.handed_over.values()}
        shown = [op for op in listed if op not in self.sources or op in givers]
        # The branch or loop for an op that only takes a value out of it.
        self.stands_for: dict[Any, Any] = {}
        self.inputs = {op: self._inputs_of(op) for op in shown}
        self.order = in_order(shown, lambda op: self._needs(op, self.inputs[op]))
        # Only those that an op reads in the replay: a table that is looked up may be huge.
        readers = [op for op in shown if op not in self.sources and op.type != "Identity"]
        read = {origin_of(tensor) for op in readers for tensor in op.inputs}
        self.variables = {
            op.name: _value_of(op)
            for op in shown
            if op.type in VARIABLES and op in read and op not in self.sources
        }
        self.copied_values = sum(one.shape.num_elements() or 0 for one in self.variables.values())

    def enclosing_ops(self) -> list[str]:
        """The names of the loops, branches and functions that the replay cannot get inside."""
        shown = [self.stands_for.get(op, op) for op in self.order if op in self.sources]
        return list(dict.fromkeys(op.name for op in shown if _is_enclosing(op)))

    def _needs(self, op: Any, inputs: Iterable[Any] | None = None) -> list[Any]:
        tensors = op.inputs if inputs is None else inputs
        earlier = [tensor.op for tensor in tensors if tensor.name not in self.fed]
        return [one for one in (*earlier, *op.control_inputs) if "NextIteration" not in one.type]

    def _is_source(self, op: Any) -> bool:
        if op.type in SKIPPED:
            return False
        if self._fetches_all:
            return True
        if op.type in VARIABLES:
            return op in self._written
        if any(tensor.name in self._hidden for tensor in op.inputs):
            return True
        # Whether it runs at all depends on those.
        if any(one in self.sources and one in self._nested for one in op.control_inputs):
            return True
        return op.type in PLACEHOLDERS or self._reads_afresh(op) or not is_replayable(op)

    def _reads_afresh(self, op: Any) -> bool:
        """A whole table is too much to copy, and other workers change a server's variables."""
        if op in self._nested or (op.type not in _LOOKS_UP and op.type != "ReadVariableOp"):
            return False
        variable = origin_of(op.inputs[0])
        is_shared = tf.DeviceSpec.from_string(variable.device).job == "ps"
        return variable.type in VARIABLES and (is_shared or op.type in _LOOKS_UP)

    def _add_source(self, op: Any) -> None:
        self.sources.add(op)
        is_fetchable = op not in self._nested and op.graph.is_fetchable(op)
        if self._fetches_all and op.outputs and _is_whole_variable(op):
            is_fetchable = False
        for tensor in op.outputs:
            if tensor.name in self.fed:
                continue
            # A loop also puts out every tensor that it took in.
            is_wanted = tensor.name in self._used or tensor.name in self._results
            if is_fetchable and is_plain(tensor) and (is_wanted or not is_call(op)):
                self.handed_over[tensor.name] = tensor
            else:
                self._hidden.add(tensor.name)

    def _inputs_of(self, op: Any) -> list[Any]:
        """In place of a hidden tensor stand those that it was made from."""
        if op not in self.sources:
            return list(op.inputs)
        found, seen = [], set()
        pending = list(reversed(op.inputs))
        while pending:
            tensor = pending.pop()
            if tensor.name not in self._hidden:
                found.append(tensor)
            elif tensor.op not in seen:
                seen.add(tensor.op)
                if is_call(tensor.op) and op.type in _TAKES_OUT:
                    self.stands_for.setdefault(op, tensor.op)
                pending += reversed(tensor.op.inputs)
        return found


def is_plain(tensor: Any) -> bool:
    return tensor.dtype.base_dtype not in (tf.resource, tf.variant)


def _is_enclosing(op: Any) -> bool:
    return is_call(op) or op.type.removeprefix("Ref") in ("Exit", "Merge")


def _is_whole_variable(op: Any) -> bool:
    return op.type == "ReadVariableOp" or origin_of(op.outputs[0]).type in VARIABLES


def _value_of(variable: Any) -> Any:
    """What to fetch for it. A resource variable is made with a read of its own."""
    [handle] = variable.outputs
    if variable.type != "VarHandleOp":
        return handle
    reads = [op for op in handle.consumers() if op.type == "ReadVariableOp"]
    return min(reads, key=lambda op: (len(op.control_inputs), op._id)).outputs[0]


def in_order(ops: list[Any], needs: Callable[[Any], list[Any]]) -> list[Any]:
    """The ops as listed, except that each follows what it needs.

    The order of their making is not enough: a gradient gives new inputs to a loop made earlier.
    """
    waiting = set(ops)
    ordered = []
    pending = [(op, False) for op in reversed(ops)]
    while pending:
        op, is_ready = pending.pop()
        if is_ready:
            ordered.append(op)
        elif op in waiting:
            waiting.remove(op)
            pending += [(op, True), *((earlier, False) for earlier in reversed(needs(op)))]
    return ordered
