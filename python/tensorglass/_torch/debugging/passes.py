"""Follows a loop's forward and backward passes, for as long as the debugger wants them."""

from __future__ import annotations

import sys
import threading
import weakref
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor, overrides
from torch.compiler import is_compiling, is_dynamo_compiling
from torch.nn import Module

from tensorglass._monitoring.guard import Guard
from tensorglass._torch import models
from tensorglass._torch.backward import is_in_backward
from tensorglass._torch.debugging import frames, modes, nests, tape
from tensorglass._torch.debugging.layouts import Layouts
from tensorglass._torch.debugging.recorder import Recorder
from tensorglass._torch.debugging.scopes import OpenCalls
from tensorglass._torch.debugging.tape import Call, Tape
from tensorglass._torch.observer import GlobalHooks, before_next_module

TASK = "debug a step"
_BACKWARD = (Tensor.backward, torch.autograd.backward)
_ACCESSORS = ("__get__", "__set__")
# GradScaler has then halved its first scale thirty times, and no overflow is the scale's doing.
_HOPELESS_SCALE = 2.0**-14


class Backward(NamedTuple):
    """One call of `backward`. `scale` is GradScaler's, and the losses are without it."""

    call: Call | None
    losses: list[Tensor]
    scale: Tensor | None

    def overflowing_scale(self) -> float | None:
        """The scale, if it may be why gradients are not finite."""
        scale = 0.0 if self.scale is None else float(self.scale)
        return scale if scale > _HOPELESS_SCALE else None


class PassListener(Protocol):
    def begin_call(self, module: Module, is_whole_model: bool) -> bool:
        """Returns whether the call is a batch of an evaluation."""

    def end_evaluation(self, call: Call | None, result: Any) -> None: ...
    def end_backward(self, backward: Backward) -> None: ...


class _ThreadCalls(OpenCalls):
    # Of the outermost one.
    is_followed = False
    is_evaluation = False
    taped: Call | None = None


class _Interceptor(overrides.TorchFunctionMode, modes.Removable):  # type: ignore[misc]
    def __init__(self, handle: Callable[..., Any]) -> None:
        super().__init__()
        self._handle = handle

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if is_compiling() or self.is_closed:
            return func(*args, **(kwargs or {}))
        return self._handle(func, args, kwargs or {})


class Passes:
    """Sees the calls of modules, and what the loop does with their results up to the update.

    Its function mode is never on within a module, where it would cost most and could close
    PyTorch's fast paths. Nor is it on between an update and the next call, where data is loaded.
    """

    def __init__(self, model: Module, listener: PassListener, guard: Guard) -> None:
        self.tape = Tape()
        self.layouts = Layouts()
        self.is_taping = False
        self.is_in_backward_call = False
        # Whether the loop has read or set a `grad` since the last backward pass.
        self.has_touched_gradients = False
        self.open_calls = _ThreadCalls()
        self.recorder: Recorder | None = None
        self._model = weakref.ref(model)
        self._listener = listener
        self._guarded = guard(TASK)
        self._thread: int | None = None
        self._interceptor = _Interceptor(self._call_function)
        self._is_intercepting = False
        self._scaled: Backward | None = None
        # The parts of the module that is running, unless a recorder needs their names.
        self._passed_over: frozenset[int] = frozenset()
        self._hooks = GlobalHooks(self._before_module, self._after_module)

    def close(self) -> None:
        self._hooks.remove()
        self._interceptor.is_closed = True
        self.open_calls.calls.clear()
        self.record_with(None)
        self.end_step()
        if self.is_in_backward_call or is_in_backward():
            before_next_module(modes.remove_closed_modes)

    def end_step(self) -> None:
        self.intercept(False)
        self.tape.clear()
        self._thread = self._scaled = None
        self._passed_over = frozenset()

    def intercept(self, is_wanted: bool) -> None:
        self._is_intercepting = is_wanted
        # PyTorch has then taken the mode off, and will put it back.
        if not self.is_in_backward_call:
            modes.place_function_mode(self._interceptor, is_wanted)

    def record_with(self, recorder: Recorder | None) -> None:
        """From the next call of a module."""
        if self.recorder is not None:
            self.recorder.is_closed = True
            modes.remove_closed_modes()
        self.recorder = recorder

    def _before_module(self, module: Module, arguments: Any) -> None:
        if is_dynamo_compiling() or id(module) in self._passed_over or is_compiling():
            return
        calls, frame = self.open_calls, sys._getframe(1)
        if calls.enter(module, frame):
            calls.is_followed, calls.is_evaluation, calls.taped = False, False, None
            with self._guarded, torch._C.DisableTorchFunction():
                self._begin_call(module, arguments, frame)

    def _begin_call(self, module: Module, arguments: Any, frame: FrameType) -> None:
        if is_in_backward() or torch.jit.is_tracing() or models.is_capturing():
            return
        if self._thread not in (None, threading.get_ident()):
            return
        # Global hooks are not given the keywords, but their caller has them.
        keywords = frame.f_locals.get("kwargs") or {}
        self._passed_over, layout = frozenset(), self.layouts.of(module)
        has_weights = layout.first_weight() is not None
        if not has_weights and not self.tape.is_concerned(nests.tensors_in((arguments, keywords))):
            return  # It only prepares data.
        # As in a reentrant checkpoint, which turns gradients off though it trains.
        is_custom = frames.is_in_custom_function()
        calls = self.open_calls
        model = self._model()
        is_whole = not is_custom and (module is model or id(model) in layout.inner_ids)
        calls.is_evaluation = self._listener.begin_call(module, is_whole)
        if self._interceptor.is_closed:
            return
        calls.is_followed, self._thread = True, threading.get_ident()
        modes.place_function_mode(self._interceptor, False)
        if self.is_taping and is_custom:
            calls.taped = self.tape.add_custom_function()
            if calls.taped is not None:
                self.tape.keep_state(calls.taped, module, layout)
        elif self.is_taping:
            calls.taped = self.tape.add_module(module, layout, arguments, keywords)
        if self.recorder is None:
            self._passed_over = layout.inner_ids
            if layout.inner_ids:
                self._hooks.skip_parts(frame)
        else:
            self.recorder.is_after_backward = False
            modes.place_dispatch_mode(self.recorder, True)

    def _after_module(self, module: Module, arguments: Any, result: Any) -> None:
        if is_dynamo_compiling() or id(module) in self._passed_over or is_compiling():
            return
        calls = self.open_calls
        if not calls.leave(module) or not calls.is_followed:
            return
        call, calls.taped, self._passed_over = calls.taped, None, frozenset()
        with self._guarded:
            if call is not None and call.function is module:
                with torch._C.DisableTorchFunction():
                    self.tape.end_module(call, result)
            if not calls.is_evaluation:
                self.intercept(True)
                return
            if not self._is_intercepting:
                self._thread = None
            # In eval mode, a model may yet be trained.
            self.intercept(self._is_intercepting or torch.is_grad_enabled())
            self.tape.end_evaluation()
            self._listener.end_evaluation(call, result)

    def _call_function(self, function: Any, arguments: Any, keywords: Any) -> Any:
        name = getattr(function, "__name__", "")
        if name in _ACCESSORS and getattr(function.__self__, "__name__", "") == "grad":
            self.has_touched_gradients = True
        if not tape.is_worth_taping(function, name) or models.is_compiler_at_work():
            return function(*arguments, **keywords)
        if function in _BACKWARD:
            return self._call_backward(function, arguments, keywords)
        call = None
        with self._guarded, torch._C.DisableTorchFunction():
            if function is Tensor.mul and frames.is_called_by_scaler():
                self._notice_scaling(*arguments)
            call = self._tape_function(function, arguments, keywords)
        result = function(*arguments, **keywords)
        if call is not None:
            with self._guarded, torch._C.DisableTorchFunction():
                self.tape.add_results(call, result)
                if tape.changes_first_argument(function) and isinstance(arguments[0], Tensor):
                    self.tape.add_change(call, arguments[0])
        return result

    def _tape_function(self, function: Any, arguments: Any, keywords: Any) -> Call | None:
        if not self.is_taping or self.open_calls.calls:
            return None
        if frames.is_in_custom_function():
            self.tape.add_custom_function()
            return None
        tensors = nests.tensors_in((arguments, keywords))
        if not self.tape.is_concerned(tensors):
            return None
        return self.tape.add_function(function, arguments, keywords, tensors)

    def _notice_scaling(self, loss: Tensor, scale: Tensor) -> None:
        self._scaled = Backward(None, [loss.detach()], scale)

    def _call_backward(self, function: Any, arguments: Any, keywords: Any) -> Any:
        backward, self._scaled = self._scaled, None
        with self._guarded, torch._C.DisableTorchFunction():
            call = self._tape_function(function, arguments, keywords)
            losses = [loss.detach() for loss in nests.tensors_in(arguments[:1])]
            backward = backward._replace(call=call) if backward else Backward(call, losses, None)
            if self.recorder is not None:
                self.recorder.expects_overflow = backward.overflowing_scale() is not None
        self.is_in_backward_call, self.has_touched_gradients = True, False
        try:
            result = function(*arguments, **keywords)
            with self._guarded:
                self.tape.end_backward(backward and backward.call)
                if self.recorder is not None:
                    self.recorder.is_after_backward = True
                if backward is not None:
                    self._listener.end_backward(backward)
            return result
        finally:
            self.is_in_backward_call = False
