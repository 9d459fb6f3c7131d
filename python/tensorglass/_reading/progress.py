"""A line on the terminal for work that turns out to be long."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

_QUIET_SECONDS = 0.5
_ERASE = "\r\x1b[K"


@contextlib.contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Yields a function that replaces the line's text. The line vanishes at the end."""
    start = time.monotonic()
    is_shown = False

    def show(text: str) -> None:
        nonlocal is_shown
        if time.monotonic() - start >= _QUIET_SECONDS:
            is_shown = True
            _write(_ERASE + text)

    try:
        yield show
    finally:
        if is_shown:
            _write(_ERASE)


def _write(text: str) -> None:
    # Standard error may be closed, missing or replaced, and that is no reason to stop reading.
    with contextlib.suppress(AttributeError, OSError, ValueError):
        if sys.stderr.isatty():
            sys.stderr.write(text)
            sys.stderr.flush()
