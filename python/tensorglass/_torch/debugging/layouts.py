"""Remembers what modules are made of, since walking through one at each step costs too much."""

from __future__ import annotations

import time
import weakref

import torch
from torch import Tensor
from torch.nn import Module
from torch.nn.modules.batchnorm import _BatchNorm

# Layers may be added in the course of a training.
_FRESH_SECONDS = 1
# A loop may make a new loss module at each step.
_MOST_LAYOUTS = 256


class Layout:
    """It does not keep the module alive."""

    def __init__(self, root: Module) -> None:
        parts = list(root.modules())
        self.root = weakref.ref(root)
        self.expires_at = time.monotonic() + _FRESH_SECONDS
        self.parts = [weakref.ref(part) for part in parts]
        self.inner_ids = frozenset(map(id, parts[1:]))
        # Batch norm does not read its statistics in the mode in which it changes them.
        self.with_buffers = [
            weakref.ref(part)
            for part in parts
            if part._buffers and not isinstance(part, (_BatchNorm, torch.jit.ScriptModule))
        ]
        # Whether it uses Python's or NumPy's generator, which are slow to save. None until it ran.
        self.draws_from_python: bool | None = None
        self._tables = [part._parameters for part in parts if part._parameters]

    def first_weight(self) -> Tensor | None:
        for table in self._tables:
            for _, weight in table.items():
                if weight is not None:
                    return weight
        return None

    def gradients(self) -> list[Tensor]:
        return [
            gradient
            for table in self._tables
            for _, weight in table.items()
            if weight is not None and (gradient := weight.grad) is not None
        ]


class Layouts:
    def __init__(self) -> None:
        self._known: dict[int, Layout] = {}

    def of(self, module: Module) -> Layout:
        layout = self._known.get(id(module))
        if layout is None or layout.root() is not module or time.monotonic() > layout.expires_at:
            if len(self._known) >= _MOST_LAYOUTS:
                self._known.clear()
            draws = layout is not None and layout.draws_from_python
            layout = self._known[id(module)] = Layout(module)
            layout.draws_from_python = draws or None
        return layout
