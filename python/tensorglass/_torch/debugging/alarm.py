"""Notices a viewer's request while no step ends, as during a long evaluation."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable

import torch

from tensorglass._torch.observer import GlobalHooks

_POLL_SECONDS = 0.25


class Alarm:
    """Hooks on modules would slow every step, so a thread sets them only when they are needed.

    It takes no lock, since the garbage collector may close it on any thread, or in a forked child.
    """

    def __init__(self, is_wanted: Callable[[], bool], wake: Callable[[], None]) -> None:
        """`wake` is called on the training's thread, as it next calls a module."""
        self._is_wanted = is_wanted
        self._wake = wake
        self._hooks: list[GlobalHooks] = []
        self._is_closed = False
        threading.Thread(target=self._poll, name="tensorglass-debugger", daemon=True).start()

    def close(self) -> None:
        self._is_closed = True
        self.reset()

    def reset(self) -> None:
        with contextlib.suppress(IndexError):
            self._hooks.pop().remove()

    def _poll(self) -> None:
        while not self._is_closed:
            if not self._is_wanted():
                self.reset()
            elif not self._hooks:
                self._hooks.append(GlobalHooks(self._ring, lambda *call: None))
            time.sleep(_POLL_SECONDS)
        self.reset()

    def _ring(self, *call: object) -> None:
        if not torch.compiler.is_compiling() and not self._is_closed:
            self.reset()
            self._wake()
