"""Follows which modules are running on each thread, and names them."""

from __future__ import annotations

import threading
from types import FrameType

from torch.nn import Module

from tensorglass._torch import models
from tensorglass._torch.observer import is_on_stack


class OpenCalls(threading.local):
    """The calls of modules that this thread is within, outermost first."""

    def __init__(self) -> None:
        self.calls: list[tuple[Module, FrameType]] = []

    def enter(self, module: Module, frame: FrameType) -> bool:
        """Whether it is the outermost. `frame` is on the stack while the call lasts."""
        calls = self.calls
        # PyTorch calls no hook when KeyboardInterrupt ends a call.
        while calls and not is_on_stack(calls[-1][1]):
            calls.pop()
        calls.append((module, frame))
        return len(calls) == 1

    def leave(self, module: Module) -> bool:
        """Whether it was the outermost."""
        calls = self.calls
        while calls and calls[-1][0] is not module and not is_on_stack(calls[-1][1]):
            calls.pop()
        if not calls or calls[-1][0] is not module:
            return False
        calls.pop()
        return not calls


class Names:
    """Of the watched model's parts. Any other module goes by its class and its parts' names."""

    def __init__(self, model: Module) -> None:
        self._paths = {id(module): _to_path(name) for name, module in model.named_modules()}
        self._tensors = {id(b): f"buffers/{models.plain_name(n)}" for n, b in model.named_buffers()}
        for name, parameter in model.named_parameters():
            self._tensors[id(parameter)] = f"weights/{models.plain_name(name)}"

    def of_tensor(self, tensor: object) -> str | None:
        return self._tensors.get(id(tensor))

    def add_stand_in(self, stand_in: object, original: object) -> None:
        if (name := self.of_tensor(original)) is not None:
            self._tensors[id(stand_in)] = name

    def of_scope(self, open_calls: OpenCalls) -> str:
        """Empty, or with a slash at its end."""
        if not open_calls.calls:
            return ""
        module = models.unwrap(open_calls.calls[-1][0])
        if id(module) not in self._paths:
            for outer, _ in open_calls.calls:
                self._name_stranger(models.unwrap(outer))
        return self._paths[id(module)]

    def _name_stranger(self, stranger: Module) -> None:
        if id(stranger) not in self._paths:
            for name, module in stranger.named_modules(prefix=models.class_name(stranger)):
                self._paths.setdefault(id(module), _to_path(name))


def _to_path(qualified_name: str) -> str:
    return models.plain_name(f"{qualified_name}.").replace(".", "/") if qualified_name else ""
