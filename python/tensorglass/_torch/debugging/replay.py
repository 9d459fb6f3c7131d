"""Runs taped calls again, op by op, on stand-ins, so that the training is left as it was."""

from __future__ import annotations

import contextlib
import sys
import warnings
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn import Module, Parameter
from torch.nn.modules import module as module_hooks
from torch.nn.parallel import DistributedDataParallel

from tensorglass._debugging.recording import Recording
from tensorglass._debugging.watch import CannotReplay
from tensorglass._monitoring.guard import Guard
from tensorglass._torch import models
from tensorglass._torch.debugging import frames, nests, tape
from tensorglass._torch.debugging.aten import Kind
from tensorglass._torch.debugging.modes import aside, place_dispatch_mode
from tensorglass._torch.debugging.producers import owner_of
from tensorglass._torch.debugging.recorder import Recorder
from tensorglass._torch.debugging.scopes import Names, OpenCalls
from tensorglass._torch.debugging.snapshots import Held, RandomState
from tensorglass._torch.debugging.tape import Call, Made
from tensorglass._torch.observer import GlobalHooks

_GAP = (
    "The step used a tensor whose origin could not be replayed, such as one that a module keeps in "
    'an attribute. It is listed as an input. check="ops" records such a step whole.'
)


class Replay(Recorder):
    """Good for one `run`. After it, `find` knows the tensors that it made."""

    def __init__(self, recording: Recording, model: Module, guard: Guard) -> None:
        super().__init__(recording, Names(model), OpenCalls(), guard)
        self.is_data_parallel = False
        self.has_met_compiler = False
        self._model = model
        self._undo = contextlib.ExitStack()
        self._results: dict[Call, list[Tensor]] = {}
        self._stand_ins: dict[tuple[int, int], Tensor] = {}
        self._weights: dict[int, Tensor] = {}
        # What the replay may change as it likes, by the id of the memory's owner.
        self._saved: dict[int, object] = {}
        self._module_result: Any = None

    def run(self, last: Call) -> None:
        calls = tape.needed_by([last])
        if any(call.has_gap for call in calls):
            self.recording.note(_GAP)
            # That tensor most likely came from there.
            calls = tape.needed_by([last, *filter(None, [last.latest_module_call])])
        with aside(), self._undo:
            self._isolate(calls)
            for call in calls:
                self._repeat(call)

    def results_of(self, last: Call) -> list[Tensor]:
        """What it and the calls just before it gave, among which is a loss."""
        calls = [last, *last.needs, *(earlier for call in last.needs for earlier in call.needs)]
        return [tensor for call in calls for tensor in self._results[call]]

    def gradient_of(self, weight: Tensor) -> Tensor | None:
        stand_in = self._weights.get(id(weight))
        return None if stand_in is None else stand_in.grad

    def before_op(self, kind: Kind, written: list[Tensor], keywords: dict[str, Any]) -> None:
        if kind.is_collective:
            raise CannotReplay(f"it calls {kind.type}, which the other workers would have to join")
        for tensor in written:
            # What is not new is shared with the training, as a weight or a plain attribute is.
            owner = owner_of(tensor)
            if id(owner) not in self._saved and not self._producers.memory_of(tensor).is_new:
                self._saved[id(owner)] = owner
                if isinstance(owner, torch.UntypedStorage):
                    self._undo.callback(owner.copy_, owner.clone())
        if (generator := keywords.get("generator")) is not None:
            self._undo.callback(generator.set_state, generator.get_state())

    def _isolate(self, calls: list[Call]) -> None:
        undo = self._undo
        for device in {call.device for call in calls}:
            undo.callback(RandomState(device, with_python=True).restore)
        undo.enter_context(_without_global_hooks())
        undo.callback(GlobalHooks(self._before_module, self._after_module).remove)
        undo.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        if "torch._dynamo" in sys.modules:
            undo.enter_context(_uncompiled())
        # Its casts of the weights would hide those ops, or outlive the stand-ins.
        undo.callback(torch.set_autocast_cache_enabled, torch.is_autocast_cache_enabled())
        torch.set_autocast_cache_enabled(False)
        roots = [self._model, *(state.root for call in calls for state in call.states)]
        self.has_met_compiler = any(map(models.is_compiled, roots))
        for module in {id(part): part for root in roots for part in root.modules()}.values():
            self._isolate_module(module)

    def _isolate_module(self, module: Module) -> None:
        if any(kind.__name__.startswith(("FSDP", "FullySharded")) for kind in type(module).__mro__):
            raise CannotReplay("FSDP would have to gather the weights from the other workers")
        self._undo.callback(_set_attributes, module, vars(module).copy())
        self.is_data_parallel |= isinstance(module, DistributedDataParallel)
        for table in (module._parameters, module._buffers):
            for name, tensor in list(table.items()):
                if tensor is not None and not torch.nn.parameter.is_lazy(tensor):
                    self._undo.callback(table.__setitem__, name, tensor)
                    is_weight = table is module._parameters
                    table[name] = self._weight(tensor) if is_weight else self._copy(tensor, tensor)

    def _weight(self, weight: Tensor) -> Tensor:
        """It shares the values, but not the gradient or the hooks, among which are DDP's."""
        if id(weight) not in self._weights:
            stand_in = Parameter(weight.data, weight.requires_grad)
            self._weights[id(weight)] = self._weights[id(stand_in)] = stand_in
            self._names.add_stand_in(stand_in, weight)
            # In case the model also reaches it by another way, such as a plain list.
            self._undo.callback(setattr, weight, "grad", weight.grad)
            weight.grad = None
        return self._weights[id(weight)]

    def _copy(self, values: Tensor, original: Tensor) -> Tensor:
        copy = values.detach().clone()
        self._names.add_stand_in(copy, original)
        # The names go by ids, so it must stay alive.
        self._saved[id(owner_of(copy))] = copy
        return copy

    def _resolve(self, reference: Made | Held) -> Tensor:
        if isinstance(reference, Made):
            results = self._results[reference.call]
            if reference.index >= len(results):
                raise CannotReplay("a call gave other results the second time")
            return results[reference.index]
        tensor, copy = reference.tensor, reference.copy
        if copy is None and reference.has_changed:
            raise CannotReplay("one of its inputs has since been changed in place")
        if reference.requires_grad and tensor.is_leaf:
            return self._weight(tensor)
        key = id(tensor), reference.version
        if key not in self._stand_ins:
            stand_in = self._copy(tensor if copy is None else copy, tensor)
            # Not a leaf, since the call may change it in place.
            is_attached = reference.requires_grad
            self._stand_ins[key] = stand_in.requires_grad_().clone() if is_attached else stand_in
        return self._stand_ins[key]

    def _repeat(self, call: Call) -> None:
        with torch.enable_grad():
            arguments, keywords = nests.replace(
                (call.arguments, call.keywords), (Made, Held), self._resolve
            )
        # Backwards, so that a module that ran twice is as it was at first.
        for state in reversed(call.states):
            for module, name, held in state.buffers:
                module._buffers[name] = self._resolve(held)
            for module, attributes in state.attributes:
                _set_attributes(module, attributes)
                if isinstance(module, DistributedDataParallel):
                    vars(module)["forward"] = _local_forward(module)
        if call.random_state is not None:
            call.random_state.restore()
        taped = frames.to_stack(call.marks)
        self.read_stack = lambda: taped + _stack_within(call)
        with call.switches.applied():
            result = self._record(call, arguments, keywords)
        if isinstance(call.function, Module):
            result = self._module_result
        elif tape.changes_first_argument(call.function):
            result = arguments[0]
        self._results[call] = nests.tensors_in(result)

    def _record(self, call: Call, arguments: Any, keywords: Any) -> Any:
        place_dispatch_mode(self, True)
        try:
            return call.function(*arguments, **keywords)
        finally:
            place_dispatch_mode(self, False)

    def _before_module(self, module: Module, arguments: Any) -> None:
        self._open_calls.enter(module, sys._getframe(1))

    def _after_module(self, module: Module, arguments: Any, result: Any) -> None:
        # As the tape saw it: before the module's own hooks, whose functions are taped too.
        if self._open_calls.leave(module):
            self._module_result = result


def _stack_within(call: Call) -> frames.Stack:
    """The taped stack of a torch function already reaches into it."""
    is_function = call.random_state is None and not call.states
    return () if is_function else frames.read_stack(below=Replay._record.__code__)


def _set_attributes(module: Module, attributes: dict[str, Any]) -> None:
    vars(module).clear()
    vars(module).update(attributes)


def _local_forward(wrapper: Any) -> Any:
    """What DDP does, without talking to the other workers."""

    def forward(*arguments: Any, **keywords: Any) -> Any:
        if wrapper.device_ids:
            device = torch.device(wrapper.device_type, wrapper.device_ids[0])
            arguments, keywords = nests.replace(
                (arguments, keywords), Tensor, lambda tensor: tensor.to(device)
            )
        return wrapper.module(*arguments, **keywords)

    return forward


@contextlib.contextmanager
def _uncompiled() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(torch.compiler.set_stance("force_eager"))
        except (AttributeError, RuntimeError) as error:
            raise CannotReplay("torch.compile cannot be turned off here") from error
        yield


@contextlib.contextmanager
def _without_global_hooks() -> Iterator[None]:
    """Or a trace, a live tile or another watcher would take the replay for the training."""
    names = ("_global_forward_pre_hooks", "_global_forward_hooks")
    hooks = {name: getattr(module_hooks, name) for name in names}
    vars(module_hooks).update({name: OrderedDict() for name in names})
    try:
        yield
    finally:
        vars(module_hooks).update(hooks)
