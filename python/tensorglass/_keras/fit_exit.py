"""Notices that `fit` has raised, which Keras tells no callback."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any


class FitExit:
    """While watching, calls `on_exit` as the enclosing `fit` is left, on its own thread.

    It uses Python's tracing, which slows calls a little: watch for a few steps only. It does
    nothing under a debugger or a coverage tool, to which the tracing then belongs.
    """

    def __init__(self, on_exit: Callable[[], None]) -> None:
        self._on_exit = on_exit
        self._frame: FrameType | None = None

    def watch(self) -> None:
        if sys.gettrace() is not None:
            return
        frame: FrameType | None = sys._getframe()
        while frame is not None and not _is_fit(frame):
            frame = frame.f_back
        if frame is not None:
            self._frame = frame
            frame.f_trace_lines = False
            frame.f_trace = self._trace_fit
            sys.settrace(_trace_nothing)

    def ignore(self) -> None:
        frame, self._frame = self._frame, None
        if frame is None:
            return
        frame.f_trace_lines = True
        if sys.gettrace() is _trace_nothing:
            frame.f_trace = None
            sys.settrace(None)

    def _trace_fit(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "return":  # Also sent when an exception leaves the frame.
            self._on_exit()
            return None
        return self._trace_fit


def _is_fit(frame: FrameType) -> bool:
    return frame.f_code.co_name == "fit" and frame.f_globals.get("__name__", "").startswith("keras")


def _trace_nothing(frame: FrameType, event: str, argument: object) -> None:
    """A frame's own tracer is called only while the thread has one."""
