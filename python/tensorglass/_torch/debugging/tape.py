"""Notes the calls that lead to a loss, cheaply enough for every step, so that they can be replayed.

A module's call is one entry, whatever it does inside. So is each torch function that the user's
loop applies to the results. Entries refer only to earlier ones, and are freed with their tensors.
"""

from __future__ import annotations

import functools
import itertools
import re
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import torch
from torch import Tensor
from torch.nn import Module, Parameter

from tensorglass._torch.backward import is_custom
from tensorglass._torch.debugging import frames, nests
from tensorglass._torch.debugging.layouts import Layout
from tensorglass._torch.debugging.snapshots import (
    Held,
    Holder,
    ModuleState,
    RandomState,
    Switches,
    accelerator_of,
)

_DRAWS = re.compile(
    "rand|drop|normal_?$|bernoulli|multinomial|gumbel|uniform|rrelu|poisson|exponential|gamma"
    "|dirichlet|attention|cauchy|geometric|binomial|fractional"
)
_IN_PLACE = re.compile(r"\w*[a-z\d]_|__(setitem|i(add|sub|mul|truediv|div|pow|mod|and|or|xor))__")
_PROPERTIES = frozenset({"T", "mT", "H", "mH", "data", "real", "imag"})
_IDLE = frozenset({"__set__", "item", "size", "dim", "numel", "__format__", "__repr__"})
# Bounds what piles up when no update comes, as when a sum of losses keeps every call alive.
_MOST_CALLS = 100_000
# A few such calls may make a step's targets. More are a loop that collects predictions or features.
_MOST_CALLS_WITHOUT_GRADIENTS = 8


@dataclass(eq=False)
class Call:
    serial: int
    function: Callable[..., Any]
    marks: frames.Marks
    switches: Switches
    device: torch.device | None
    random_state: RandomState | None
    # With a Made or a Held in place of each tensor.
    arguments: Any = ()
    keywords: Any = None
    needs: list[Call] = field(default_factory=list)
    # Of the outermost modules that ran within it.
    states: list[ModuleState] = field(default_factory=list)
    # It took a tensor that has a past in autograd, but none on the tape.
    has_gap: bool = False
    # Only for a backward pass.
    latest_module_call: Call | None = None


class Made:
    """One of a call's results. `changes` are the calls that have since changed it in place."""

    __slots__ = ("call", "changes", "index")

    def __init__(self, call: Call, index: int, changes: tuple[Call, ...] = ()) -> None:
        self.call = call
        self.index = index
        self.changes = changes


class Tape:
    def __init__(self) -> None:
        self._holder = Holder()
        self._serials = itertools.count()
        self._made: dict[int, tuple[weakref.ref[Tensor], Made]] = {}
        # A custom function shows itself only by what it calls. These are by its node's number.
        self._custom_calls: dict[int, Call] = {}
        self._custom_frame: FrameType | None = None
        self._latest_module_call: Call | None = None
        self._calls_without_gradients = 0

    def clear(self) -> None:
        self._made.clear()
        self._serials = itertools.count()
        self._calls_without_gradients = 0
        self.end_backward(None)

    def end_backward(self, call: Call | None) -> None:
        self._holder.learn()
        if call is not None:
            call.latest_module_call = self._latest_module_call
        self._custom_calls, self._custom_frame, self._latest_module_call = {}, None, None

    def is_concerned(self, tensors: list[Tensor]) -> bool:
        """Other functions only make data, and their results are held if they are used."""
        for tensor in tensors:
            if id(tensor) in self._made or (tensor.requires_grad and torch.is_grad_enabled()):
                return True
        return False

    def add_module(self, module: Module, layout: Layout, arguments: Any, keywords: Any) -> Call:
        weight = layout.first_weight()
        device = accelerator_of(
            nests.tensors_in((arguments, keywords)) if weight is None else [weight]
        )
        state = RandomState(device, layout.draws_from_python is not False)
        call = self._begin(module, device, state)
        self.keep_state(call, module, layout)
        if weight is not None and call.switches.has_gradients:
            self._latest_module_call = call
        self._calls_without_gradients += not call.switches.has_gradients
        if self._calls_without_gradients > _MOST_CALLS_WITHOUT_GRADIENTS:
            self._forget_data()
        return self._take(call, arguments, keywords)

    def _forget_data(self) -> None:
        """Or each result that the loop keeps would keep its batch. A replay takes them as given."""
        self._calls_without_gradients = 0
        for key, (find, _) in self._made.copy().items():
            if (tensor := find()) is not None and not tensor.requires_grad:
                self._made.pop(key, None)

    def end_module(self, call: Call, result: Any) -> None:
        self.add_results(call, result)
        layout = call.states[0].layout
        # Evaluation may draw nothing where training does.
        if layout.draws_from_python is None and call.switches.has_gradients and call.random_state:
            layout.draws_from_python = call.random_state.has_python_drawn()

    def keep_state(self, call: Call, module: Module, layout: Layout) -> None:
        call.states.append(ModuleState(module, layout, self._holder))

    def add_function(
        self, function: Callable[..., Any], arguments: Any, keywords: Any, tensors: list[Tensor]
    ) -> Call:
        device = accelerator_of(tensors)
        state = RandomState(device, False) if _draws(getattr(function, "__name__", "")) else None
        return self._take(self._begin(function, device, state), arguments, keywords)

    def add_custom_function(self) -> Call | None:
        """The one whose `forward` is running."""
        frame = frames.find_custom_function()
        if frame is None:
            return None
        number = torch.autograd._get_sequence_nr() - 1
        if frame is not self._custom_frame or number not in self._custom_calls:
            self._custom_frame, names = frame, frame.f_locals
            if names["cls"].__module__.startswith("torch._functorch"):
                return None  # Compiled code, which keeps state of its own.
            device = accelerator_of(nests.tensors_in(names["args"]))
            call = self._begin(names["cls"].apply, device, RandomState(device, True))
            call.switches.has_gradients = True
            last = max(i for i, (code, _) in enumerate(call.marks) if code is frame.f_code)
            del call.marks[: last + 1]
            self._custom_calls[number] = self._take(call, names["args"], names["kwargs"])
        return self._custom_calls[number]

    def add_results(self, call: Call, result: Any) -> None:
        for index, tensor in enumerate(nests.tensors_in(result)):
            # A parameter may come back as it is, and must not get a weak reference.
            if type(tensor) is not Parameter:
                self._bind(tensor, Made(call, index))

    def add_change(self, call: Call, target: Tensor) -> None:
        """After a function has changed its first argument, which a replay takes for its result."""
        self.add_results(call, target)
        if target._base is not None and (base := self._find(target._base)) is not None:
            self._bind(target._base, Made(base.call, base.index, (*base.changes, call)))

    def end_evaluation(self) -> None:
        self._holder.learn()

    def _begin(
        self, function: Any, device: torch.device | None, random_state: RandomState | None
    ) -> Call:
        serial = next(self._serials)
        if serial >= _MOST_CALLS:
            self.clear()
        return Call(serial, function, frames.mark_stack(), Switches(device), device, random_state)

    def _take(self, call: Call, arguments: Any, keywords: Any) -> Call:
        # The same at each step, though a method or a loss module may be made anew.
        function = call.function
        name = type(function).__name__ if call.states else getattr(function, "__qualname__", "")
        positions = itertools.count()

        def refer(tensor: Tensor) -> Made | Held:
            if (made := self._find(tensor)) is not None:
                call.needs += (made.call, *made.changes)
                return made
            call.has_gap |= tensor.grad_fn is not None
            return self._holder.hold(tensor, (name, next(positions)))

        call.arguments = nests.replace(arguments, Tensor, refer)
        call.keywords = nests.replace(keywords, Tensor, refer) if keywords else {}
        return call

    def _find(self, tensor: Tensor) -> Made | None:
        if self._custom_calls and (node := tensor.grad_fn) is not None and is_custom(node):
            call = self._custom_calls.get(node._sequence_nr())
            if call is not None:
                return Made(call, tensor.output_nr)
        entry = self._made.get(id(tensor))
        return None if entry is None else entry[1]

    def _bind(self, tensor: Tensor, made: Made) -> None:
        key, table = id(tensor), self._made
        table[key] = weakref.ref(tensor, lambda _: table.pop(key, None)), made


def needed_by(last: list[Call]) -> list[Call]:
    """With those calls themselves, in the order in which they ran."""
    found, pending = set(last), list(last)
    while pending:
        for call in pending.pop().needs:
            if call not in found:
                found.add(call)
                pending.append(call)
    return sorted(found, key=lambda call: call.serial)


def is_worth_taping(function: Any, name: str) -> bool:
    """Not a property such as `shape` or `grad`, which computes nothing."""
    if name == "__get__":
        return getattr(function.__self__, "__name__", "") in _PROPERTIES
    return name not in _IDLE and not name.startswith("_record_function")


def changes_first_argument(function: Any) -> bool:
    return _is_in_place(getattr(function, "__name__", ""))


@functools.cache
def _is_in_place(name: str) -> bool:
    return bool(_IN_PLACE.fullmatch(name))


@functools.cache
def _draws(name: str) -> bool:
    return bool(_DRAWS.search(name))
