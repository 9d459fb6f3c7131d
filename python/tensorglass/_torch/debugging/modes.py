"""Switches PyTorch's modes on and off between the user's statements, where `with` cannot."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import overrides
from torch.utils import _python_dispatch as dispatch

_NOTHING = contextlib.nullcontext()


class Removable:
    """A mode belongs to a thread, and is off its stack while it runs. So it may outlive its use."""

    is_closed = False


def place_function_mode(mode: Removable | None, is_wanted: bool) -> None:
    # The usual cases come first, as every step of an armed training passes here.
    depth = torch._C._len_torch_function_stack()
    if not depth:
        if is_wanted:
            torch._C._push_on_torch_function_stack(mode)
        return
    if depth == 1 and torch._C._get_function_stack_at(0) is mode:
        if not is_wanted:
            torch._C._pop_torch_function_stack()
        return
    modes = overrides._get_current_function_mode_stack()
    # The mode of set_default_device insists on being the lowest.
    lowest = getattr(torch._GLOBAL_DEVICE_CONTEXT, "device_context", None)
    floor = int(bool(modes) and modes[0] is lowest)
    wanted = _arrange(modes, mode, is_wanted, floor)
    _restack(modes, wanted, overrides._pop_mode, overrides._push_mode)


def place_dispatch_mode(mode: Removable | None, is_wanted: bool) -> None:
    modes = dispatch._get_current_dispatch_mode_stack()
    _restack(modes, _arrange(modes, mode, is_wanted, 0), dispatch._pop_mode, dispatch._push_mode)


def remove_closed_modes() -> None:
    place_function_mode(None, False)
    place_dispatch_mode(None, False)


def aside() -> contextlib.AbstractContextManager[None]:
    """For the debugger's own work on tensors, which no mode is to see."""
    if torch._C._len_torch_function_stack() or torch._C._len_torch_dispatch_stack():
        return _without_modes()
    return _NOTHING


@contextlib.contextmanager
def _without_modes() -> Iterator[None]:
    functions = [overrides._pop_mode() for _ in range(torch._C._len_torch_function_stack())]
    ops = [dispatch._pop_mode() for _ in range(torch._C._len_torch_dispatch_stack())]
    try:
        yield
    finally:
        for mode in reversed(ops):
            dispatch._push_mode(mode)
        for mode in reversed(functions):
            overrides._push_mode(mode)


def _arrange(modes: list[Any], mode: Removable | None, is_wanted: bool, floor: int) -> list[Any]:
    """Ours go beneath the user's, since a `with` block ends by taking off whichever is on top."""
    kept = [m for m in modes if m is not mode and not (isinstance(m, Removable) and m.is_closed)]
    return [*kept[:floor], mode, *kept[floor:]] if is_wanted else kept


def _restack(
    modes: list[Any], wanted: list[Any], pop: Callable[[], object], push: Callable[[Any], None]
) -> None:
    if modes != wanted:
        for _ in modes:
            pop()
        for mode in wanted:
            push(mode)
