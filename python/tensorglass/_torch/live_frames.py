"""Fills the frames that viewers ask for with a model's weights, gradients and activations."""

from __future__ import annotations

import time
import weakref
from collections.abc import Callable, Container
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import torch
from torch import Tensor
from torch.nn import Module

from tensorglass._monitoring.guard import Guard
from tensorglass._torch.live_activations import Activations
from tensorglass._torch.live_catalog import Catalog

if TYPE_CHECKING:
    from tensorglass._monitoring.live import Frame, Live

TASK = "show live tensors"
_CATALOG_SECONDS = 1
_COMPILED = (
    "torch.compile has fused the model's modules, so their outputs cannot be seen. "
    "Train without it to watch activations."
)
_SCRIPTED = "It runs inside TorchScript, where its output cannot be seen."


class LiveFrames:
    """Nothing tells when a forward pass begins, so a frame opens at the end of the step before."""

    def __init__(
        self,
        model: Module,
        live: Live,
        guard: Guard,
        is_compiled: bool,
        aside: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self.frame: Frame | None = None
        self._model = weakref.ref(model)
        self._live = live
        self._guard = guard
        self._is_compiled = is_compiled
        self._aside = aside
        self._catalog = Catalog(live)
        self._listed_at: float | None = None
        self._activations: Activations | None = None
        self._lacking_gradients: set[str] = set()

    def end_step(self, step: int) -> None:
        if self.frame is not None:
            self._finish(self.frame, step)
        elif self._listed_at is None:
            with self._guard(TASK):
                self._list()
        if (frame := self._live.begin_frame(step)) is not None:
            self._begin(frame, step)

    def add_gradients(self, frame: Frame, ids: Container[int], scale: Tensor | None) -> None:
        """`scale` is GradScaler's, where it leaves the unscaling to a fused optimizer."""
        with self._guard(TASK):
            for name in list(self._lacking_gradients):
                parameter = self._catalog.gradients[name].find()
                if parameter is None or id(parameter) not in ids or parameter.grad is None:
                    continue
                gradient = parameter.grad.detach()
                if scale is not None:
                    with frame.timed():
                        gradient = gradient / scale.to(gradient.device)
                frame.put(name, gradient)
                self._lacking_gradients.remove(name)

    def close(self) -> None:
        """The step that an open frame waits for will never come."""
        if self._activations is not None:
            self._activations.close()
        if self.frame is not None:
            self.frame.cancel()
        self.frame = self._activations = None

    def _list(self) -> None:
        self._listed_at = time.monotonic()
        if (model := self._model()) is not None:
            self._catalog.update(model)

    def _begin(self, frame: Frame, step: int) -> None:
        self.frame = frame
        with self._guard(TASK), frame.timed():
            if time.monotonic() - (self._listed_at or 0) > _CATALOG_SECONDS:
                self._list()
            self._lacking_gradients = self._catalog.gradients.keys() & frame.wanted
            self._listen(frame)
        if not self._lacking_gradients and self._activations is None:
            self._finish(frame, step)

    def _listen(self, frame: Frame) -> None:
        model, wanted = self._model(), {}
        for name in self._catalog.activations.keys() & frame.wanted:
            module = self._catalog.activations[name]()
            if self._is_compiled or self._catalog.is_compiled:
                frame.miss(name, _COMPILED)
            elif isinstance(module, torch.jit.ScriptModule) and self._has_scripted_parent(name):
                frame.miss(name, _SCRIPTED)
            elif module is not None:
                wanted[name] = module
        if wanted and model is not None:
            self._activations = Activations(model, wanted, frame, self._aside)

    def _has_scripted_parent(self, name: str) -> bool:
        modules, model = self._catalog.activations, self._model()
        parent = modules.get(name.rpartition(".")[0], self._model)()
        return isinstance(parent, torch.jit.ScriptModule) and modules[name]() is not model

    def _finish(self, frame: Frame, step: int) -> None:
        activations, self._activations, self.frame = self._activations, None, None
        with self._guard(TASK):
            if activations is not None:
                activations.close()
                activations.explain_the_rest()
            while self._lacking_gradients:
                frame.miss(self._lacking_gradients.pop(), "It has no gradient at this step.")
            for name in self._catalog.weights.keys() & frame.wanted:
                if (parameter := self._catalog.weights[name].find()) is not None:
                    frame.put(name, parameter.detach())
        frame.end(step)
