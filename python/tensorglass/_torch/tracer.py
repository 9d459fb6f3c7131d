"""Measures one training step, op by op: forward, backward and update."""

from __future__ import annotations

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, NamedTuple

import torch
from torch.autograd.graph import Node as Function
from torch.nn import Module
from torch.optim import Optimizer
from torch.utils.hooks import RemovableHandle

from tensorglass._monitoring.guard import Guard
from tensorglass._torch import models, tensors
from tensorglass._torch.backward import is_in_backward
from tensorglass._torch.calls import ModuleCall, named_arguments
from tensorglass._torch.flow import Flow
from tensorglass._torch.observer import Observer, is_on_stack
from tensorglass._torch.ops import Op, Scope
from tensorglass._torch.stopwatch import Cost, Stopwatch

TASK = "trace a step"
# Bounds what piles up when a long evaluation runs without torch.no_grad.
_MOST_OPS = 200_000


class _Entry(NamedTuple):
    module_id: int
    frame: FrameType
    # None for a call that is not recorded.
    call: ModuleCall | None
    shows_inside: bool


class _Stack(threading.local):
    def __init__(self) -> None:
        self.entries: list[_Entry] = []


class Tracer:
    """Records from its making until `close`. Each call of the model is a flow of its own."""

    def __init__(self, model: Module, guard: Guard) -> None:
        self.root_name = models.class_name(model)
        self.stopwatch = Stopwatch()
        self.flows: list[Flow] = []
        # Forward passes that activation checkpointing ran again, within the backward pass.
        self.replays: list[Flow] = []
        self.updates: list[Op] = []
        # A compiled function that the model calls is compiled anew for the trace, which takes time.
        self.has_met_compiler = False
        self._guard = guard
        self._names = {id(module): name for name, module in model.named_modules()}
        state = [*model.named_parameters(), *model.named_buffers()]
        self._state = {id(tensor): name for name, tensor in state}
        for _, tensor in state:
            self.stopwatch.include(tensor.device)
        # For each module, its calls that no recomputation has yet repeated.
        self._scopes: dict[int, list[Scope]] = {}
        self._stack = _Stack()
        self._open_flow: Flow | None = None
        self._update: Cost | None = None
        self._backward_hooks: list[RemovableHandle] = []
        self._observer = Observer(self._names, self)

    def close(self) -> None:
        self._observer.close()
        self._stack.entries.clear()
        while self._backward_hooks:
            self._backward_hooks.pop().remove()
        for flow in (*self.flows, *self.replays):
            flow.end()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """For the tracer's own work, which is neither timed nor seen, and cannot raise."""
        with self._guard(TASK), torch._C.DisableTorchFunction():
            if not models.is_capturing():
                self.stopwatch.pause()
            yield
        self.stopwatch.resume()

    def begin_update(self, optimizer: Optimizer) -> None:
        with self.paused():
            self._forget_interrupted_calls()
            kind, self._update = type(optimizer).__name__, Cost()
            device = next(p.device for group in optimizer.param_groups for p in group["params"])
            self.updates.append(Op(kind, f"optim::{kind}", device, cost=self._update))
            self.stopwatch.open(self._update)

    def end_update(self) -> None:
        with self.paused():
            self._update = None
            self.stopwatch.close_all_but(None)

    def enter_module(self, module: Module, arguments: Any, frame: FrameType) -> None:
        with self.paused():
            self._forget_interrupted_calls()
            entries = self._stack.entries
            outer = entries[-1] if entries else None
            entries.append(_Entry(id(module), frame, None, False))
            if self._guard.has_failed(TASK) or (outer and not outer.shows_inside):
                return
            # Global hooks are not given the keywords, but their caller has them.
            keywords = frame.f_locals.get("kwargs") or {}
            if outer and outer.call:
                outer.call.has_children = True
                place: tuple[Flow, Scope] | None = outer.call.flow, outer.call.scope
                outer.call.read_inputs((arguments, keywords))
            else:
                place = self._place_outermost(module, arguments, keywords)
            if place is None:
                return
            flow, scope = place
            if scope.module_name != self._names[id(module)] or outer:
                scope = scope.enter(models.class_name(module), self._names[id(module)])
            if not is_in_backward():
                self._scopes.setdefault(id(module), []).append(scope)
            call = ModuleCall(flow, scope, module, (arguments, keywords))
            entries[-1] = _Entry(id(module), frame, call, not models.may_take_fast_path(module))
            self.stopwatch.open(call.between_ops)
            self._observer.see_functions(entries[-1].shows_inside)

    def exit_module(self, module: Module, result: Any) -> None:
        with self.paused():
            self._forget_interrupted_calls(unless=id(module))
            entries = self._stack.entries
            if not entries or entries[-1].module_id != id(module):
                return
            call = entries.pop().call
            self._observer.see_functions(bool(entries) and entries[-1].shows_inside)
            if call is not None:
                self.stopwatch.close(call.between_ops)
                call.end(result)
                if not entries and not self._names[id(module)]:
                    call.flow.add_outputs(tensors.named_tensors(result, "output"))
                    call.flow.end()

    def call_function(self, function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
        entries, inputs, cost = self._stack.entries, None, Cost()
        call = entries[-1].call if entries and not self._guard.has_failed(TASK) else None
        is_compiling = models.is_compiler_at_work()
        self.has_met_compiler |= is_compiling
        if call is None or is_compiling:
            return function(*arguments, **keywords)
        with self.paused():
            inputs = call.read_inputs((arguments, keywords))
            for tensor in inputs.tensors:
                self.stopwatch.include(tensor.device)
            self.stopwatch.open(cost)
        result = None
        try:
            result = function(*arguments, **keywords)
            return result
        finally:
            with self.paused():
                self.stopwatch.close(cost)
                if inputs is not None:
                    call.add_function(function, inputs, result, cost)

    def _place_outermost(
        self, module: Module, arguments: Any, keywords: Any
    ) -> tuple[Flow, Scope] | None:
        """None for a call that is no part of training, such as an evaluation."""
        if not torch.is_grad_enabled() or torch.jit.is_tracing() or models.is_capturing():
            return None
        if is_in_backward() and (scopes := self._scopes.get(id(module))):
            first = scopes.pop()
            flow = Flow(Scope(first.path, first.module_name), self._state, self._time_backward)
            self.replays.append(flow)
        else:
            if not is_in_backward():
                self.stopwatch.close_all_but(self._update)
            flow = self._flow_for(is_root=not self._names[id(module)])
        flow.add_inputs(named_arguments(module, arguments, keywords))
        return flow, flow.root

    def _flow_for(self, is_root: bool) -> Flow:
        """Parts that are called one by one, as those of a ModuleDict are, share a flow."""
        flow = self._open_flow
        if is_root or flow is None or flow.has_backward or len(flow.ops) > _MOST_OPS:
            if sum(len(earlier.ops) for earlier in self.flows) > _MOST_OPS:
                self.flows = [earlier for earlier in self.flows if earlier.has_backward]
                self._scopes.clear()
            flow = Flow(Scope(self.root_name), self._state, self._time_backward)
            self.flows.append(flow)
        self._open_flow = None if is_root else flow
        return flow

    def _forget_interrupted_calls(self, unless: int | None = None) -> None:
        """PyTorch calls no hook when KeyboardInterrupt ends a call."""
        entries = self._stack.entries
        while entries and entries[-1].module_id != unless and not is_on_stack(entries[-1].frame):
            entries.pop()
            self._observer.see_functions(bool(entries) and entries[-1].shows_inside)

    def _time_backward(self, flow: Flow, op: Op, function: Function) -> None:
        # Weak, since a function that the user keeps would otherwise keep the whole trace.
        find_flow = weakref.ref(flow)

        def before(gradients: Any) -> None:
            with self.paused():
                if (found := find_flow()) is not None:
                    found.has_backward = True
                self.stopwatch.open(op.cost)

        def after(made: Any, taken: Any) -> None:
            with self.paused():
                self.stopwatch.close(op.cost)
                buffers = tensors.buffers_of(tensors.tensors_in(taken))
                op.cost.allocated_bytes += tensors.new_bytes(tensors.tensors_in(made), buffers)

        self._backward_hooks += [function.register_prehook(before), function.register_hook(after)]
