"""Records each op of a step as it runs, forward and backward."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils import checkpoint
from torch.utils._python_dispatch import TorchDispatchMode

from tensorglass._debugging.recording import Input, Recording
from tensorglass._debugging.values import Summary
from tensorglass._monitoring.guard import Guard
from tensorglass._torch import models
from tensorglass._torch.debugging import frames, nests
from tensorglass._torch.debugging.aten import Kind, kind_of
from tensorglass._torch.debugging.frames import Stack
from tensorglass._torch.debugging.modes import Removable
from tensorglass._torch.debugging.producers import Producers, is_whole, values_of, view_of
from tensorglass._torch.debugging.results import are_finite, is_summable
from tensorglass._torch.debugging.scopes import Names, OpenCalls

TASK = "record a step's ops"
# Bounds what piles up when no update comes.
_MOST_OPS = 500_000
# An op that changes a view in place gives rise to a few more nodes than its own.
_MOST_EXTRA_NODES = 4
_OVERFLOWN = (
    "Scaled gradients with Inf or NaN are listed without values, and are no fault: GradScaler "
    "skips such an update."
)


class _Place(NamedTuple):
    """Where an op runs. The scope is empty, or ends with a slash."""

    scope: str
    stack: Stack
    pass_: Any = "forward"


class Recorder(TorchDispatchMode, Removable):  # type: ignore[misc]
    """Autograd takes a mode along to its own threads, so several may be in here at once."""

    supports_higher_order_operators = True

    def __init__(
        self, recording: Recording, names: Names, open_calls: OpenCalls, guard: Guard
    ) -> None:
        super().__init__()
        self.recording = recording
        self.read_stack: Callable[[], Stack] = frames.read_stack
        # GradScaler lets gradients overflow, and then skips the update.
        self.expects_overflow = False
        # From the end of a backward pass until a module is called.
        self.is_after_backward = False
        self._names = names
        self._open_calls = open_calls
        self._guard = guard
        self._producers = Producers()
        # By the number of the autograd node that each op gave rise to.
        self._forward_places: dict[int, _Place] = {}
        self._lock = threading.RLock()
        self._count = 0

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        """Or compiled functions would run uncompiled, with slightly different results."""
        return True

    def find(self, tensor: Tensor) -> int | None:
        return self._producers.find(tensor)

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if self.is_closed or not hasattr(op, "_schema") or models.is_capturing():
            return op(*args, **kwargs)
        kind = kind_of(op)
        if not kind.is_seen:
            return op(*args, **kwargs)
        written: list[Tensor] = []
        for index, name in kind.written:
            written += nests.tensors_in(args[index] if index < len(args) else kwargs.get(name))
        self.before_op(kind, written, kwargs)
        place, guarded = None, self._guard(TASK, kind.type)
        with guarded, self._lock, torch._C.DisableTorchFunction():
            if not kind.is_collective:
                found = self._find_place()
                inputs, place = self._read_inputs(kind, found, args, kwargs, written), found
        result = op(*args, **kwargs)
        with guarded, self._lock, torch._C.DisableTorchFunction():
            if kind.is_collective:
                # It may be running still, so its values are read when they are next used.
                for tensor in nests.tensors_in(result):
                    self._producers.memory_of(tensor).receive(kind.type)
            elif place is not None:
                self._add(kind, place, inputs, nests.tensors_in(result) or written, written)
        return result

    def before_op(self, kind: Kind, written: list[Tensor], keywords: dict[str, Any]) -> None:
        """For a replay, which must not let every op have its way."""

    def _find_place(self) -> _Place:
        scope = self._names.of_scope(self._open_calls)
        node = torch._C._current_autograd_node()
        if node is None and self.is_after_backward and not torch.is_grad_enabled():
            return _Place("update/", self.read_stack(), "update")
        if node is None:
            return self._remember(_Place(scope, self.read_stack()))
        # Python may run within a node: a custom function's `backward`, a hook, or a checkpoint.
        inner = frames.read_stack(below=frames.ENGINE)
        forward = self._find_forward_place(node._sequence_nr())
        stack = forward.stack + inner
        scope = scope or forward.scope
        if torch.is_grad_enabled():
            self._remember(_Place(scope, stack))
        if any(file == checkpoint.__file__ for file, _, _ in inner):
            return _Place(f"backward/recomputed/{scope}", stack, "backward")
        name = node.name().rpartition("::")[2]
        return _Place(f"backward/{forward.scope}{name}/", stack, "backward")

    def _remember(self, place: _Place) -> _Place:
        # Autograd makes an op's node just before the op comes here.
        self._forward_places.setdefault(torch.autograd._get_sequence_nr() - 1, place)
        return place

    def _find_forward_place(self, number: int) -> _Place:
        for earlier in range(number, number - _MOST_EXTRA_NODES, -1):
            if (place := self._forward_places.get(earlier)) is not None:
                return place
        return _Place("", ())

    def _read_inputs(
        self, kind: Kind, place: _Place, args: Any, kwargs: Any, written: list[Tensor]
    ) -> list[Input]:
        inputs = []
        for name, argument in (*zip(kind.argument_names, args), *kwargs.items()):
            if isinstance(argument, float) and not math.isfinite(argument):
                inputs.append(Input(None, name=f"{name}={argument}"))
            for tensor in () if name == "out" else nests.tensors_in(argument):
                value = values_of(tensor)
                if written and value is not None and any(tensor is one for one in written):
                    # A recording that is not lean has kept the value that is about to be lost.
                    value = value.clone() if self.recording.is_lean else None
                inputs.append(Input(self._identify(tensor, place), value))
        return inputs

    def _identify(self, tensor: Tensor, place: _Place) -> int:
        """Records it first, if no recorded op has made it just as it is now."""
        memory, view = self._producers.memory_of(tensor), view_of(tensor)
        if (known := memory.views.get(view)) is not None:
            return known
        device = str(tensor.device)
        if memory.writers or memory.received_by:
            label = place.scope + ("from_other_workers" if memory.received_by else "changed_view")
            (recorded,) = self.recording.add_op(
                label,
                memory.received_by or "View",
                [Input(writer) for writer in memory.writers],
                [self._read(tensor, label, place)],
                pass_=place.pass_,
                device=device,
                stack=place.stack,
                is_judged=not memory.has_garbage,
            )
        else:
            name = self._names.of_tensor(tensor)
            op_type = "Input" if name is None else "Parameter" if name[0] == "w" else "Buffer"
            name = name or f"{place.scope}input"
            value = self._read(tensor, name, place)
            recorded = self.recording.add_input(name, op_type, value, device)
            memory.writers.append(recorded)
        memory.views[view] = recorded
        return recorded

    def _read(
        self, tensor: Tensor, name: str, place: _Place, is_known_finite: bool = False
    ) -> Tensor | Summary | None:
        is_brief = self.recording.is_lean and not self.recording.is_asked_for(name)
        if is_brief and is_summable(tensor) and (is_known_finite or _has_finite_sum(tensor)):
            return Summary(tensor.shape, str(tensor.dtype).removeprefix("torch."), 0, 0, 0)
        if self.expects_overflow and place.pass_ != "forward" and not are_finite([tensor]):
            self.recording.note(_OVERFLOWN)
            return None
        return values_of(tensor)

    def _is_finite(self, given: Input) -> bool:
        return given.id is not None and not self.recording.tensors[given.id].flaws

    def _add(
        self,
        kind: Kind,
        place: _Place,
        inputs: list[Input],
        outputs: list[Tensor],
        written: list[Tensor],
    ) -> None:
        if not outputs:
            return
        memories = [self._producers.memory_of(tensor) for tensor in outputs]
        is_filled = bool(written) and not kind.writes_a_part
        has_garbage = kind.leaves_garbage or (memories[0].has_garbage and not is_filled)
        name = place.scope + kind.label
        is_finite = kind.only_selects and self._is_finite(inputs[0])
        values = [self._read(tensor, name, place, is_finite) for tensor in outputs]
        if kind.has_scratch:
            values[1:] = [None] * len(values[1:])
        ids = self.recording.add_op(
            name,
            kind.type,
            inputs,
            values,
            pass_=place.pass_,
            device=str(outputs[0].device),
            stack=place.stack,
            is_judged=not has_garbage,
        )
        for tensor, memory, recorded in zip(outputs, memories, ids):
            if kind.is_view and memory.writers:
                # One that undoes another, as a second transpose does, gives the first tensor back.
                memory.views.setdefault(view_of(tensor), recorded)
                continue
            memory.is_new |= not memory.writers and not written
            memory.write(tensor, recorded)
            memory.has_garbage = has_garbage or (memory.has_garbage and not is_whole(tensor))
        self._count += 1
        if self._count == _MOST_OPS:
            self.is_closed = True
            self.recording.note(f"Only the step's first {_MOST_OPS:,} ops were recorded.")


def _has_finite_sum(tensor: Tensor) -> bool:
    """The quickest proof that all values are finite. It copies nothing, whatever the strides."""
    return math.isfinite(tensor.sum().item())
