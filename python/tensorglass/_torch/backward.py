"""Works with autograd's own graph, whose nodes are the functions of the backward pass."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch.autograd.graph import Node as Function


def is_in_backward() -> bool:
    return bool(torch._C._current_graph_task_id() != -1)


def at_end_of_backward(callback: Callable[[], None]) -> None:
    """Calls back once the outermost running backward pass is over. `callback` must not raise."""
    queue = torch.autograd.Variable._execution_engine.queue_callback

    def when_pass_ends() -> None:
        # A reentrant checkpoint runs a pass of its own, inside a function of the outer pass.
        outer = torch._C._current_autograd_node()
        if outer is None:
            # Queued anew, to come after DDP's callback, which averages the gradients.
            queue(callback)
            return

        def when_function_ends(*gradients: Any) -> None:
            handle.remove()
            queue(when_pass_ends)

        handle = outer.register_hook(when_function_ends)

    queue(when_pass_ends)


def explore(
    start: Function, is_known: Callable[[Function], bool]
) -> tuple[list[Function], list[Function], list[Tensor]]:
    """The unknown functions that lead to `start`, then the known ones and leaves that feed them."""
    unknown, known, leaves = [], [], []
    seen, pending = {start}, [start]
    while pending:
        function = pending.pop()
        if function.name() == "torch::autograd::AccumulateGrad":
            leaves.append(function.variable)
        elif is_known(function):
            known.append(function)
        else:
            unknown.append(function)
            for earlier, _ in function.next_functions:
                if earlier is not None and earlier not in seen:
                    seen.add(earlier)
                    pending.append(earlier)
    return unknown, known, leaves


def is_custom(function: Function) -> bool:
    """Whether it belongs to a subclass of torch.autograd.Function."""
    return isinstance(function, torch.autograd.function.BackwardCFunction)


def saved_tensors(function: Function) -> Iterator[Tensor]:
    """What it keeps for the backward pass. None is unpacked: that could start a recomputation."""
    if is_custom(function):
        return
    for name in dir(function):
        if name.startswith("_raw_saved_"):
            saved = getattr(function, name)
            for one in saved if isinstance(saved, tuple) else [saved]:
                if getattr(one, "unpack_hook", True) is None and isinstance(one.data, Tensor):
                    yield one.data
