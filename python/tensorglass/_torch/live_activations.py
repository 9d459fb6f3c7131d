"""Copies what modules return during one step, for a viewer."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import torch
from torch.nn import Module

from tensorglass._torch import models, tensors
from tensorglass._torch.observer import GlobalHooks

if TYPE_CHECKING:
    from tensorglass._monitoring.live import Frame

# How surely a call is part of the training. Of a module's surest calls, the first is shown.
_NOT_TRAINING, _IN_EVAL_MODE, _TRAINING = range(3)


class _ModelCall(threading.local):
    # Within it a part may turn gradients off, as a frozen backbone or a checkpoint does.
    has_gradients = False


class Activations:
    """Listens from its making until `close`. Its own work is done within `aside()`."""

    def __init__(
        self,
        model: Module,
        wanted: dict[str, Module],
        frame: Frame,
        aside: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._model_id = id(model)
        self._names = {id(module): name for name, module in wanted.items()}
        self._frame = frame
        self._aside = aside
        self._call = _ModelCall()
        self._is_model_training = model.training
        self._shown = dict.fromkeys(self._names, _NOT_TRAINING)
        self._hooks = GlobalHooks(self._before_module, self._after_module)

    def close(self) -> None:
        self._hooks.remove()

    def explain_the_rest(self) -> None:
        for key, name in self._names.items():
            if self._shown[key] == _NOT_TRAINING:
                self._frame.miss(
                    name,
                    "This step did not call the module with gradients on. A module is not seen if "
                    "its parent uses its weights directly, as attention does, or if it is "
                    "compiled, or copied by DataParallel.",
                )

    def _before_module(self, module: Module, arguments: Any) -> None:
        if not torch.compiler.is_compiling() and id(module) == self._model_id:
            self._call.has_gradients = torch.is_grad_enabled()
            self._is_model_training = module.training

    def _after_module(self, module: Module, arguments: Any, result: Any) -> None:
        if torch.compiler.is_compiling():
            return
        key = id(module)
        # The result is None when the call has raised.
        if key in self._names and result is not None:
            sureness = self._sureness(module)
            if sureness > self._shown[key]:
                self._shown[key] = sureness
                self._copy(self._names[key], result)
        if key == self._model_id:
            self._call.has_gradients = False

    def _sureness(self, module: Module) -> int:
        if torch.jit.is_tracing() or models.is_capturing():
            return _NOT_TRAINING
        if self._call.has_gradients:
            return _TRAINING if self._is_model_training else _IN_EVAL_MODE
        if torch.is_grad_enabled():
            return _TRAINING if module.training else _IN_EVAL_MODE
        return _NOT_TRAINING

    def _copy(self, name: str, result: Any) -> None:
        """At once, since the next op may change the tensor in place."""
        with self._aside():
            found = next((tensor for _, tensor in tensors.named_tensors(result, "")), None)
            if found is None:
                self._frame.miss(name, f"It returns a {type(result).__name__} with no tensor.")
            elif torch._C._functorch.is_functorch_wrapped_tensor(found):
                self._frame.miss(name, "It has no value of its own inside torch.func's transforms.")
            else:
                self._frame.put(name, found.detach())
