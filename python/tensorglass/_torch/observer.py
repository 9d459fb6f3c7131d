"""Sees each call of a module and of a torch function, through hooks that are not on the model.

So the model can be copied, pickled or scripted at any moment. A function mode, unlike a dispatch
mode, leaves PyTorch to choose the same kernels as ever.
"""

from __future__ import annotations

import functools
import re
import sys
import warnings
from collections.abc import Callable, Container
from types import FrameType
from typing import Any, Protocol, cast

import torch
from torch import overrides
from torch.nn import Module
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook

_COMPILERS_WARNING = re.compile(r"Using `torch.compile\(module\)` when there are global")
# What Module._call_impl names the `forward` that it is about to call.
_FORWARD = "forward_call"


class GlobalHooks:
    """A pair of hooks round every module's calls. `after` also follows a call that raises."""

    def __init__(self, before: Callable[..., None], after: Callable[..., None]) -> None:
        self._handles = [
            register_module_forward_pre_hook(before),
            register_module_forward_hook(after, always_call=True),
        ]
        self._entries = [
            (cast("dict[int, Any]", handle.hooks_dict_ref()), handle.id, hook)
            for handle, hook in zip(self._handles, (before, after))
        ]
        # Any compiled model in the process warns of global hooks, though ours ignore it.
        # `filterwarnings` would make Python repeat each warning that it has shown once.
        self._filter = ("ignore", _COMPILERS_WARNING, Warning, None, 0)
        self._filters = cast("list[Any]", warnings.filters)
        self._filters.insert(0, self._filter)

    def skip_parts(self, frame: FrameType) -> None:
        """From `before`, with its caller's frame: no hook of this pair runs within that module.

        Any global hook sends every module's call down a slower path. The hooks come back in a
        `finally` round the module's `forward`, since PyTorch calls none after Ctrl-C.
        """
        call: Any = frame.f_back.f_locals.get(frame.f_code.co_name) if frame.f_back else None
        if getattr(call, "__code__", None) is not frame.f_code:
            return
        if _FORWARD in (names := frame.f_code.co_freevars):
            cell = call.__closure__[names.index(_FORWARD)]
            cell.cell_contents = functools.partial(self._call_unhooked, cell.cell_contents)

    def _call_unhooked(self, forward: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        try:
            for table, key, _ in self._entries:
                table.pop(key, None)
            return forward(*args, **kwargs)
        finally:
            for table, key, hook in self._entries:
                table[key] = hook

    def remove(self) -> None:
        self._entries = []
        if self._handles and self._filter in self._filters:
            self._filters.remove(self._filter)
        while self._handles:
            self._handles.pop().remove()


class CallListener(Protocol):
    """`frame` is on the stack for as long as the module's call lasts."""

    def enter_module(self, module: Module, arguments: Any, frame: FrameType) -> None: ...
    def exit_module(self, module: Module, result: Any) -> None: ...
    def call_function(self, function: Callable[..., Any], arguments: Any, keywords: Any) -> Any: ...


class Observer(overrides.TorchFunctionMode):  # type: ignore[misc]
    """Reports the modules with the given ids. Code that is being compiled sees it do nothing."""

    def __init__(self, module_ids: Container[int], listener: CallListener) -> None:
        super().__init__()
        self._module_ids = module_ids
        self._listener = listener
        self._hooks = GlobalHooks(self._before_module, self._after_module)

    def close(self) -> None:
        self._hooks.remove()
        self.see_functions(False)

    def see_functions(self, is_wanted: bool) -> None:
        """On this thread. The user's own modes keep their order."""
        modes = overrides._get_current_function_mode_stack()
        if is_wanted and self not in modes:
            overrides._push_mode(self)
        elif not is_wanted and self in modes:
            above = modes[modes.index(self) + 1 :]
            for _ in range(len(above) + 1):
                overrides._pop_mode()
            for mode in above:
                overrides._push_mode(mode)

    def _before_module(self, module: Module, arguments: Any) -> None:
        if not torch.compiler.is_compiling() and id(module) in self._module_ids:
            self._listener.enter_module(module, arguments, sys._getframe(1))

    def _after_module(self, module: Module, arguments: Any, result: Any) -> None:
        if not torch.compiler.is_compiling() and id(module) in self._module_ids:
            self._listener.exit_module(module, result)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if torch.compiler.is_compiling():
            return func(*args, **(kwargs or {}))
        return self._listener.call_function(func, args, kwargs or {})


def is_on_stack(wanted: FrameType) -> bool:
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame is not wanted:
        frame = frame.f_back
    return frame is not None


def before_next_module(callback: Callable[[], None]) -> Callable[[], None]:
    """Calls back once, before any module next runs. Returns what cancels that."""

    def hook(module: Module, arguments: Any) -> None:
        if not torch.compiler.is_compiling():
            handle.remove()
            callback()

    handle = register_module_forward_pre_hook(hook)
    cancel: Callable[[], None] = handle.remove
    return cancel
