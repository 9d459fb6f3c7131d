"""Watches a PyTorch model while it trains: `tensorglass.torch.watch(model, logdir)`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tensorglass._torch.watcher import Watcher

if TYPE_CHECKING:
    from collections.abc import Iterable

    from torch.nn import Module
    from torch.optim import Optimizer
    from typing_extensions import Unpack

    from tensorglass._monitoring.monitor import Options
    from tensorglass._monitoring.schedule import Steps
    from tensorglass._writing.arguments import PathLike

__all__ = ["Watcher", "watch"]


def watch(
    model: Module,
    logdir: PathLike,
    *,
    optimizer: Optimizer | Iterable[Optimizer] | None = None,
    start_step: int = 0,
    profile_at: Steps = None,
    **options: Unpack[Options],
) -> Watcher:
    """Logs the model's weights, gradients and measured graph, with no call in the training loop.

    A step is an update by the optimizers that own the model's parameters. They are found by
    themselves, unless `optimizer` names them. With none, a step is a backward pass. `start_step`
    is the number of steps already done. The other options are those of `tensorglass.Monitor`.

    Watching a model again closes its earlier watcher. Wrong arguments raise here. After that
    only a break does, with `tensorglass.BreakError`: a failure is one warning.
    """
    return Watcher(model, logdir, optimizer, start_step, profile_at, options)
