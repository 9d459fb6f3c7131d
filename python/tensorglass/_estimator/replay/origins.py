"""Traces an op to the line that made it, and a gradient's op to its forward op."""

from __future__ import annotations

import re
from typing import Any

from tensorglass._estimator.gradients import BACKWARD, op_named
from tensorglass._estimator.replay.functions import bodies_of

_OF_GRADIENTS = re.compile(BACKWARD.pattern + r"(gradients/)?(?P<forward>.+?)_grad(_\d+)?/")
_OF_TAPE = re.compile(r"gradient_tape/(?P<scope>(.+/)?)")


def is_backward(op: Any) -> bool:
    return bool(BACKWARD.search(op.name))


def stack_of(op: Any, callers: tuple[Any, ...] = ()) -> list[tuple[str, int, str]]:
    """Outermost first. `callers` are the ops whose functions hold this one, outermost first."""
    return [(frame[0], frame[1], frame[2]) for frame in _maker(op, callers).traceback or ()]


def _maker(op: Any, callers: tuple[Any, ...]) -> Any:
    """The forward op if there is one. Failing that, the forward op's loop, branch or function."""
    caller = _maker(callers[-1], callers[:-1]) if callers else None
    is_in_backward = bool(callers) and caller is not callers[-1]
    if is_backward(op):
        bodies = [body for body in bodies_of(caller) if body] if is_in_backward else []
        if (forward := _forward_of(op, [*bodies, op.graph])) is not None:
            return forward
    return caller if is_in_backward else op


def _forward_of(op: Any, graphs: list[Any]) -> Any:
    if op._original_op is not None:
        return op._original_op
    if derived := _OF_GRADIENTS.search(op.name):
        found = (op_named(graph, derived["forward"]) for graph in reversed(graphs[:-1] or graphs))
        return next((forward for forward in found if forward is not None), None)
    if taped := _OF_TAPE.search(op.name):
        return _taped_forward(op, taped["scope"], graphs[0])
    return None


def _taped_forward(op: Any, scope: str, graph: Any) -> Any:
    """A tape keeps only the forward op's scope, which for many ops is their very name."""
    if scope and (forward := op_named(graph, scope[:-1])) is not None:
        return forward
    # Otherwise a forward tensor tells, which this op takes, or one just before it.
    for one in (op, *(tensor.op for tensor in reversed(op.inputs) if is_backward(tensor.op))):
        for tensor in one.inputs:
            if is_backward(tensor.op):
                continue
            if one.type == f"{tensor.op.type}Grad":
                return tensor.op
            takers = [t for t in tensor.consumers() if t.name.startswith(scope)]
            takers = [t for t in takers if not is_backward(t) and t.type != "Shape"]
            if len(takers) == 1:
                return takers[0]
    return None
