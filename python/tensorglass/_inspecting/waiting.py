"""Waits that show progress, and that Ctrl+C can interrupt since C++ does not do them."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable
from typing import TypeVar

from tensorglass import _engine
from tensorglass._reading.loading import AnyPath, wait_for_task
from tensorglass._reading.progress import progress_line

_T = TypeVar("_T")
_POLL_SECONDS = 0.02

DebugError = _engine.DebugError
DebugError.__module__ = "tensorglass.debug"
DebugError.__doc__ = "A dump cannot give what was asked of it, or a job cannot be driven."


def find_target(path: AnyPath) -> _engine.Target:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("A path cannot hold a null character.")
    return _engine.Target.at(encoded)


def finish(task: _engine.Task, progress: str) -> None:
    with progress_line() as show:
        wait_for_task(task, lambda: show(progress))


def poll(look: Callable[[], _T | str], timeout: float | None) -> _T:
    """Calls `look` for as long as it gives a text, which says what is awaited."""
    start = time.monotonic()
    with progress_line() as show:
        while isinstance(seen := look(), str):
            if timeout is not None and time.monotonic() - start >= timeout:
                raise TimeoutError(f"Gave up after {timeout:g} seconds: {seen}.")
            show(f"Waiting: {seen}"[: shutil.get_terminal_size().columns - 1])
            time.sleep(_POLL_SECONDS)
    return seen
