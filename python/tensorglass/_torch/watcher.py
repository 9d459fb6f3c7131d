"""Ties a model to the parts that watch it, for as long as it lives."""

from __future__ import annotations

import multiprocessing
import sys
import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from torch.nn import Module
from torch.optim import Optimizer

from tensorglass import _notices
from tensorglass._monitoring.guard import Guard
from tensorglass._monitoring.monitor import Monitor, Options
from tensorglass._monitoring.schedule import Steps
from tensorglass._torch import models
from tensorglass._torch.step_work import StepWork
from tensorglass._torch.steps import StepFinder
from tensorglass._writing.arguments import PathLike, to_integer
from tensorglass._writing.summary_writer import SummaryWriter

if TYPE_CHECKING:
    from typing_extensions import Self

# By the id of the model, since a module may define its own equality.
_WATCHERS: dict[int, Watcher] = {}


class Watcher:
    """Made only by `watch`. It works until it is closed, the model is gone or the program ends."""

    _is_copy = False
    _expects_steps: bool

    def __init__(
        self,
        model: Module,
        logdir: PathLike,
        optimizer: Optimizer | Iterable[Optimizer] | None,
        start_step: int,
        profile_at: Steps,
        options: Options,
    ) -> None:
        if not isinstance(model, Module):
            raise TypeError(f"watch takes a torch.nn.Module first, not a {type(model).__name__}.")
        optimizers, guard = _to_optimizers(optimizer), Guard()
        self._monitor = Monitor(logdir, **options)
        self._first_step = to_integer(start_step, "start_step")
        self._work = StepWork(model, self._monitor, guard, self._first_step, profile_at)

        model = models.unwrap(model)
        self._key = id(model)
        if earlier := _WATCHERS.get(self._key):
            earlier._expects_steps = False
            earlier._end()
        _WATCHERS[self._key] = self
        # A spawned worker of a DataLoader runs the script's top level again, and never trains.
        self._expects_steps = not getattr(multiprocessing.current_process(), "_inheriting", False)
        self._earlier_error = _last_error()
        self._steps = StepFinder(model, optimizers, self._work, guard)
        self._work.is_last_update = self._steps.is_last
        self._end: weakref.finalize[[], Module] = weakref.finalize(model, self._stop)
        self._work.prepare_next_step()

    @property
    def step(self) -> int:
        """The steps so far: after `optimizer.step()`, the number of the one that just ended."""
        return self._first_step if self._is_copy else self._work.step

    @property
    def writer(self) -> SummaryWriter:
        """The writer of this worker's run, for whatever else there is to log."""
        return self._monitor.writer

    def publish(self, name: str, value: Any, frame: bool = False) -> None:
        """Offers an array to live viewers, or with `frame` a picture, as `Monitor.publish` does."""
        self._monitor.publish(name, value, frame=frame)

    def close(self) -> None:
        """Stops watching, and closes the files."""
        if self._is_copy:
            self._monitor.close()
            return
        self._end()
        StepFinder.remove_idle_hooks()

    def _stop(self) -> None:
        del _WATCHERS[self._key]
        self._work.debug.close()
        self._steps.close()
        self._work.close()
        self._monitor.close()
        # Python sets `last_value` when an exception ends the program, which is reason enough.
        has_raised = sys.exc_info()[0] is not None or _last_error() != self._earlier_error
        is_unused = self.step == self._first_step and not self._work.debug.has_seen_a_pass
        if self._expects_steps and is_unused and not has_raised:
            _notices.warn(
                "watch saw no step: no optimizer updated the model's parameters, and no backward "
                "pass reached them. If a copy of the model is trained, watch the copy. Otherwise "
                "pass optimizer=, or call tensorglass.Monitor in the loop."
            )

    def __getstate__(self) -> dict[str, Any]:
        """A model may hold its watcher, and be copied or saved. The copy is not watched."""
        return {"_is_copy": True, "_first_step": self.step, "_monitor": self._monitor}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _last_error() -> int:
    """An id, as the exception would keep its frames' tensors alive."""
    return id(getattr(sys, "last_value", None))


def _to_optimizers(given: Optimizer | Iterable[Optimizer] | None) -> list[Optimizer]:
    if given is None:
        return []
    optimizers = list(given) if isinstance(given, Iterable) else [given]
    for optimizer in optimizers:
        if not isinstance(optimizer, Optimizer):
            raise TypeError(
                "optimizer is a torch.optim.Optimizer or a list of them, "
                f"not a {type(optimizer).__name__}."
            )
    return optimizers
