"""Drops the routine lines that native profilers print, for which they have no switch."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator

_STANDARD_ERROR = 2
_ROUTINE = re.compile(
    rb"(USDT|STAGE):\d{4}-.*(Profiler\w*)\.cpp:\d+\]"
    rb"|(I\d{4} |\S+ \S+ I ).*(profiler_session|save_profile|cupti_\w+)\.cc:\d+\]"
    rb"|WARNING: All log messages before absl::InitializeLog"
)


@contextlib.contextmanager
def without_profiler_notices() -> Iterator[None]:
    """Holds back standard error during a short native call, then passes on all other lines."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # A daemon may have no standard error.
            real = os.dup(_STANDARD_ERROR)
            stack.callback(os.close, real)
            held = stack.enter_context(tempfile.TemporaryFile())

            @stack.callback
            def pass_on() -> None:
                os.dup2(real, _STANDARD_ERROR)
                held.seek(0)
                with contextlib.suppress(OSError), open(real, "wb", closefd=False) as stream:
                    stream.writelines(line for line in held if not _ROUTINE.match(line))

            os.dup2(held.fileno(), _STANDARD_ERROR)
        yield
