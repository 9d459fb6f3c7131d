"""Holds the training thread until a viewer lets it go on."""

from __future__ import annotations

import contextlib
import os
import shlex
import sys
from collections.abc import Sequence

from tensorglass import _writer
from tensorglass._debugging.capture import Capture
from tensorglass._debugging.saving import remove
from tensorglass._monitoring.guard import describe_error

# Python handles Ctrl-C only between waits.
_WAIT_SECONDS = 0.05
_FOLDER_PATIENCE_SECONDS = 30


def pause(
    publisher: _writer.Publisher,
    capture: Capture,
    run_folder: str,
    cause: str,
    viewers: Sequence[str],
) -> bool:
    """Returns False if no viewer could have learned of the pause, which then does not happen.

    `viewers` are those whose breakpoints were hit.
    """
    path = _find_path(publisher)
    if path is None:
        return False
    heading = capture.heading
    try:
        problem = _write(capture, path)
        if not publisher.enter_pause(heading.step, cause, heading.reason, viewers, problem):
            return True  # Whoever wanted it has left.
        is_announced = False
        while (news := publisher.wait_in_pause(_WAIT_SECONDS)) not in ("over", "unseen"):
            if news == "rewrite":
                capture.keep(publisher.keep())
                path = _find_path(publisher) or path
                publisher.renew_pause(_write(capture, path))
            elif news == "seen" and not is_announced:
                is_announced = True
                _announce(heading.step, heading.reason, run_folder)
        if news == "over" and not is_announced:
            _announce(heading.step, heading.reason, run_folder)
        return news == "over"
    finally:
        publisher.leave_pause()
        remove(path)


def _find_path(publisher: _writer.Publisher) -> str | None:
    """At the first step, the channel's thread may not have taken a folder yet."""
    for _ in range(int(_FOLDER_PATIENCE_SECONDS / _WAIT_SECONDS)):
        if (path := publisher.wait_for_capture_path(_WAIT_SECONDS)) is not None:
            return os.fsdecode(path) or None
    return None


def _write(capture: Capture, path: str) -> str:
    """Returns the problem, if there is one."""
    try:
        capture.write(path)
    except Exception as error:
        remove(path)
        return (
            f"The step could not be captured: {describe_error(error)}. Check the free space, or "
            "lower capture_mb."
        )
    return ""


def _announce(step: int, reason: str, run_folder: str) -> None:
    # Not through logging, which may be silenced: a training that waits without a word looks hung.
    with contextlib.suppress(Exception):
        print(
            f"tensorglass: Paused at step {step}. {reason} To look and go on, open the Debug view "
            f"or run `tensorglass debug {shlex.quote(run_folder)}`. Ctrl-C interrupts.",
            file=sys.stderr,
            flush=True,
        )
