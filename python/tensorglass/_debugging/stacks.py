"""Where in the user's code something was called, and that code."""

from __future__ import annotations

import linecache
import os
import sys
from collections.abc import Iterable
from types import FrameType

Frame = tuple[str, int, str]  # File, line and function.

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
_MOST_SOURCE_CHARACTERS = 32 << 20


def current_stack() -> list[Frame]:
    """Outermost first, without tensorglass's own frames."""
    stack = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        code = frame.f_code
        if not code.co_filename.startswith(_PACKAGE):
            stack.append((code.co_filename, frame.f_lineno or 0, code.co_name))
        frame = frame.f_back
    return stack[::-1]


def read_sources(files: Iterable[str]) -> dict[str, str]:
    """By way of linecache, which also knows a notebook's cells."""
    sources = {}
    room = _MOST_SOURCE_CHARACTERS
    for file in files:
        text = "".join(linecache.getlines(file))
        if 0 < len(text) <= room:
            sources[file] = text
            room -= len(text)
    return sources
