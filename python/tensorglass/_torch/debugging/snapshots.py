"""Keeps what a call depends on besides its arguments, so that it can be repeated."""

from __future__ import annotations

import contextlib
import pickle
import random
import sys
from collections.abc import Hashable, Iterator
from typing import Any, cast

import torch
from torch import Tensor
from torch.nn import Module

from tensorglass._torch.debugging.layouts import Layout
from tensorglass._torch.tensors import version_of


class RandomState:
    """PyTorch's default generators and, for code that may use them, Python's and NumPy's."""

    def __init__(self, device: torch.device | None, with_python: bool) -> None:
        self._torch = torch.default_generator.get_state()
        self._device = device
        if device is not None:
            self._on_device = torch.get_device_module(device).get_rng_state(device)
        self._python = random.getstate() if with_python else None
        numpy = sys.modules.get("numpy.random") if with_python else None
        self._numpy = None if numpy is None else numpy.get_state(legacy=False)

    def has_python_drawn(self) -> bool:
        """Whether Python's or NumPy's generator has moved on since."""
        now = RandomState(None, with_python=True)
        return pickle.dumps((self._python, self._numpy)) != pickle.dumps((now._python, now._numpy))

    def restore(self) -> None:
        torch.set_rng_state(self._torch)
        if self._device is not None:
            torch.get_device_module(self._device).set_rng_state(self._on_device, self._device)
        if self._python is not None:
            random.setstate(self._python)
        if self._numpy is not None:
            sys.modules["numpy.random"].set_state(self._numpy)


class Switches:
    """Whether gradients are on, and autocast."""

    def __init__(self, device: torch.device | None) -> None:
        self.has_gradients = torch.is_grad_enabled()
        self._casts: dict[str, torch.dtype | None] = {"cpu": None}
        if device is not None or torch._C._is_any_autocast_enabled():
            for kind in ("cpu",) if device is None else ("cpu", device.type):
                is_on = torch.is_autocast_enabled(kind)
                self._casts[kind] = torch.get_autocast_dtype(kind) if is_on else None

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            stack.enter_context(torch.set_grad_enabled(self.has_gradients))
            for kind, dtype in self._casts.items():
                stack.enter_context(torch.autocast(kind, dtype, enabled=dtype is not None))
            yield


class Held:
    """A tensor that no taped call made, such as a batch or a buffer."""

    __slots__ = ("copy", "requires_grad", "tensor", "version")

    def __init__(self, tensor: Tensor, is_copied: bool) -> None:
        self.tensor = tensor
        self.version = version_of(tensor)
        self.requires_grad = tensor.requires_grad
        self.copy = tensor.detach().clone() if is_copied else None

    @property
    def has_changed(self) -> bool:
        return version_of(self.tensor) != self.version


class Holder:
    """Most tensors are never changed in place, so it copies only where one has been."""

    def __init__(self) -> None:
        self._is_steady: dict[Hashable, bool] = {}
        self._latest: dict[Hashable, Held] = {}

    def hold(self, tensor: Tensor, place: Hashable) -> Held:
        """`place` is the same at each step. At first sight, its tensor is copied to be safe."""
        if tensor.requires_grad and tensor.is_leaf:
            return Held(tensor, is_copied=False)
        if (earlier := self._latest.get(place)) is not None and earlier.has_changed:
            self._is_steady[place] = False
        held = self._latest[place] = Held(tensor, not self._is_steady.get(place, False))
        return held

    def learn(self) -> None:
        """At the moment when a replay would need what is held."""
        for place, held in self._latest.items():
            self._is_steady[place] = self._is_steady.get(place, True) and not held.has_changed
        self._latest.clear()


class ModuleState:
    """The attributes and buffers of a module and its parts, as a call found them."""

    def __init__(self, root: Module, layout: Layout, holder: Holder) -> None:
        self.root = root
        self.layout = layout
        self.attributes = [
            (part, part.__dict__.copy()) for find in layout.parts if (part := find()) is not None
        ]
        self.buffers = [
            (part, name, holder.hold(buffer, (id(part), name)))
            for find in layout.with_buffers
            if (part := find()) is not None
            for name, buffer in part._buffers.items()
            if buffer is not None and not torch.nn.parameter.is_lazy(buffer)
        ]


def accelerator_of(tensors: list[Any]) -> torch.device | None:
    for tensor in tensors:
        if not tensor.is_cpu and not tensor.is_meta:
            return cast("torch.device", tensor.device)
    return None
