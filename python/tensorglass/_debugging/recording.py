"""One step, op by op, as a hook reports it."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, Union

from tensorglass._debugging import values
from tensorglass._debugging.kept_values import KeptValues, Rank
from tensorglass._debugging.settings import Settings, matches
from tensorglass._debugging.stacks import Frame
from tensorglass._debugging.values import BAD, NOT_MEASURED, Health, Summary, Values
from tensorglass._monitoring.guard import describe_error
from tensorglass._monitoring.tensors import name_of_type

Pass = Literal["input", "forward", "backward", "update", "result"]
Stack = Union[Sequence[Frame], Callable[[], Sequence[Frame]]]

_SMALL_BYTES = 1024
_MOST_CULPRITS = 3
_NO_HEALTH = Health()


class Input(NamedTuple):
    id: int | None  # From an earlier add_op.
    value: Any = None  # Kept if the op turns out to be the culprit.
    name: str = ""


class Op(NamedTuple):
    name: str
    type: str
    device: str
    pass_: Pass
    inputs: list[tuple[int | None, str]]
    stack: Sequence[Frame]
    outputs: list[Tensor]


class Tensor:
    __slots__ = ("dtype", "flaws", "health", "id", "is_at_fault", "name", "no_value", "shape")

    def __init__(self, name: str) -> None:
        self.id = -1
        self.name = name  # Its op's.
        self.shape: list[int] | None = None
        self.dtype = ""
        self.flaws = NOT_MEASURED
        self.health = _NO_HEALTH
        self.is_at_fault = False
        self.no_value = ""  # Why it could not be kept, whatever the room.


class Recording:
    """Any thread may add to it, as a backward pass has threads of its own."""

    def __init__(self, settings: Settings, keep: Sequence[str], is_lean: bool) -> None:
        # Only finiteness is looked at, and values are kept only around the first bad ops.
        self.is_lean = is_lean
        self.ops: list[Op] = []
        self.tensors: list[Tensor] = []
        self.origins: list[Op] = []
        self.notes: list[str] = []
        self.result_ids: dict[str, int] = {}
        self.kept = KeptValues(settings.capture_bytes)
        self.keep = keep
        self._allowance = settings.allowance
        self._lock = threading.RLock()

    def add_op(
        self,
        name: str,
        op_type: str,
        inputs: Sequence[Input],
        outputs: Sequence[Any],
        *,
        pass_: Pass = "forward",
        device: str = "",
        stack: Stack = (),
        is_judged: bool = True,
    ) -> list[int]:
        """Returns the outputs' ids. An output is a tensor, a Summary or None."""
        is_asked_for = self.is_asked_for(name)
        is_brief = self.is_lean and not is_asked_for
        examined = [_examine(name, output, is_judged, is_brief) for output in outputs]
        tensors = [tensor for tensor, _ in examined]
        is_bad = any(tensor.flaws & BAD for tensor in tensors)
        if callable(stack):
            stack = stack() if is_bad or not is_brief else ()
        with self._lock:
            if is_bad:
                inputs = [self._identify(each, device) for each in inputs]
            links = [(each.id, each.name) for each in inputs]
            op = Op(name, op_type, device, pass_, links, stack, tensors)
            for tensor in tensors:
                tensor.id = len(self.tensors)
                self.tensors.append(tensor)
            self.ops.append(op)
            is_culprit = is_bad and self._judge(op) and len(self.origins) <= _MOST_CULPRITS
            for tensor, read in examined:
                if read is not None and (is_culprit or not is_brief):
                    self.kept.offer(tensor.id, read, _rank(read, is_culprit, is_asked_for))
            if is_culprit:
                self._keep_inputs(inputs)
        return [tensor.id for tensor in tensors]

    def add_input(self, name: str, op_type: str, value: Any, device: str = "") -> int:
        """For data, weights and constants."""
        return self.add_op(name, op_type, (), [value], pass_="input", device=device)[0]

    def has_result(self, name: str, id: int) -> None:
        """Says that a recorded tensor is the step's result of that name."""
        self.result_ids[name] = id

    def note(self, sentence: str) -> None:
        """Tells the viewer what this capture lacks."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    def is_asked_for(self, name: str) -> bool:
        return bool(self.keep) and any(matches(pattern, name) for pattern in self.keep)

    def _identify(self, given: Input, device: str) -> Input:
        """An input that was never recorded may be what is bad, so it is recorded now."""
        if given.id is not None or given.value is None:
            return given
        name = given.name or "input"
        return given._replace(id=self.add_input(name, "Input", given.value, device))

    def _judge(self, op: Op) -> bool:
        """Returns whether a fault begins at the op. It follows src/analysis/debug/root_cause.cc."""
        inputs = [self.tensors[source] for source, _ in op.inputs if source is not None]
        inherits = any(tensor.is_at_fault for tensor in inputs)
        excused = 0
        for tensor in inputs:
            excused |= tensor.flaws
        for tensor in op.outputs:
            flaws = tensor.flaws & BAD
            if flaws == values.NEGATIVE_INFINITY and self._allowance.negative_infinity:
                continue
            is_new = flaws & ~excused and not self._allowance.covers(op.name, op.type)
            tensor.is_at_fault = bool(flaws and (inherits or is_new))
        if inherits or not any(tensor.is_at_fault for tensor in op.outputs):
            return False
        self.origins.append(op)
        return True

    def _keep_inputs(self, inputs: Sequence[Input]) -> None:
        for source, value, _ in inputs:
            if source is None or self.kept.promote(source, Rank.CULPRIT) or value is None:
                continue
            recorded = self.tensors[source]
            now, read = _examine(recorded.name, value, is_judged=True, is_brief=False)
            # An op that works in place has overwritten its input.
            if read is not None and now.flaws == recorded.flaws:
                recorded.health, recorded.shape, recorded.no_value = now.health, now.shape, ""
                self.kept.offer(source, read, Rank.CULPRIT)


def _rank(read: Values, is_culprit: bool, is_asked_for: bool) -> Rank:
    if is_culprit:
        return Rank.CULPRIT
    if is_asked_for:
        return Rank.ASKED_FOR
    return Rank.SMALL if read.array.nbytes <= _SMALL_BYTES else Rank.ORDINARY


def _examine(
    name: str, output: Any, is_judged: bool, is_brief: bool
) -> tuple[Tensor, Values | None]:
    tensor = Tensor(name)
    if output is None:
        tensor.no_value = "The hook could not get its values."
        return tensor, None
    try:
        tensor.shape, tensor.dtype = values.shape_of(output), name_of_type(output)
        if not is_judged:
            tensor.no_value = "Its values mean nothing, as its memory has not been written yet."
        elif isinstance(output, Summary):
            size = None if tensor.shape is None or -1 in tensor.shape else math.prod(tensor.shape)
            tensor.health = Health(size, *map(int, output[2:]))
            tensor.flaws = tensor.health.flaws
            tensor.no_value = "Only the counts of its Inf and NaN were fetched."
        elif is_brief and values.is_finite(output):
            tensor.flaws = 0
        else:
            read = values.read(output)
            tensor.shape, tensor.dtype = list(read.array.shape), read.dtype
            tensor.health = read.measure()
            tensor.flaws = tensor.health.flaws
            return tensor, read
    except Exception as error:
        tensor.no_value = f"It could not be read: {describe_error(error)}."
    return tensor, None
