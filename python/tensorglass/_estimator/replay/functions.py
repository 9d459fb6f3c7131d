"""Looks inside the ops that call functions: loops, branches and `tf.function`."""

from __future__ import annotations

from typing import Any

from tensorglass._estimator.dataflow import is_repeatable

IFS = {"If", "StatelessIf"}
CASES = {"Case", "StatelessCase"}
WHILES = {"While", "StatelessWhile"}
_ATTRIBUTES = {
    **dict.fromkeys(IFS, ("then_branch", "else_branch")),
    **dict.fromkeys(CASES, ("branches",)),
    **dict.fromkeys(WHILES, ("cond", "body")),
    **dict.fromkeys(("PartitionedCall", "StatefulPartitionedCall"), ("f",)),
}
# They compute nothing, so a replay leaves them out.
SKIPPED = {"NoOp", "Assert", "PrintV2"}
_HARMLESS = {"ResourceGather", "ResourceGatherNd", "VariableShape", "CheckNumerics"}
# Their state, or the Python that they call, is the session's.
_OF_THE_SESSION = ("PyFunc", "Dataset", "Iterator", "TensorArray", "Enter", "Exit", "NextIteration")


def is_call(op: Any) -> bool:
    return op.type in _ATTRIBUTES


def bodies_of(op: Any) -> list[Any]:
    """The graph of each function that the op calls, or None, as for an imported function."""
    names = []
    for attribute in _ATTRIBUTES.get(op.type, ()):
        value = op.get_attr(attribute)
        names += [one.name for one in (value if isinstance(value, list) else [value])]
    return [getattr(op.graph._get_function(name), "graph", None) for name in names]


def is_replayable(op: Any) -> bool:
    """Whether the same inputs and variables give the same again, and nothing changes."""
    if is_call(op):
        return all(
            body is not None and all(map(is_replayable, body.get_operations()))
            for body in bodies_of(op)
        )
    if op.type in SKIPPED or op.type in _HARMLESS:
        return True
    if any(part in op.type for part in _OF_THE_SESSION) or op.graph._is_function(op.type):
        return False
    return is_repeatable(op) and not any("func" in one.type for one in op.op_def.attr)
