"""Records a step's ops on PyTorch, named by Keras's layers and variables."""

from __future__ import annotations

from typing import Any

from torch import Tensor

from tensorglass._debugging.recording import Recording
from tensorglass._keras.debug.naming import telling_frames
from tensorglass._keras.debug.step_taps import UNRECORDED, Scopes
from tensorglass._monitoring.guard import Guard
from tensorglass._torch.debugging import frames
from tensorglass._torch.debugging.recorder import Recorder
from tensorglass._torch.debugging.scopes import Names, OpenCalls


class _LayerNames(Names):
    def __init__(self, scopes: list[str]) -> None:
        self._scopes = scopes

    def of_tensor(self, tensor: object) -> str | None:
        return None

    def of_scope(self, open_calls: OpenCalls) -> str:
        return "".join(f"{scope}/" for scope in self._scopes)


class TorchOps(Recorder):
    def __init__(self, recording: Recording, guard: Guard, may_overflow: bool) -> None:
        self._scopes = Scopes()
        self.scope = self._scopes.entered
        super().__init__(recording, _LayerNames(self._scopes), OpenCalls(), guard)
        self.expects_overflow = may_overflow
        self.read_stack = lambda: tuple(telling_frames(reversed(frames.read_stack())))

    def add_input(self, name: str, op_type: str, tensor: Any) -> int:
        found = self.recording.add_input(name, op_type, tensor, str(getattr(tensor, "device", "")))
        if isinstance(tensor, Tensor):
            self._producers.memory_of(tensor).write(tensor, found)
        return found

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if UNRECORDED in self._scopes:
            return op(*args, **(kwargs or {}))
        return super().__torch_dispatch__(op, types, args, kwargs)
