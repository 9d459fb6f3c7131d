"""Saves the captures of `break_on`, and says what they show."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import shlex
import tempfile
import uuid
from typing import Any, NamedTuple

from tensorglass import _writer
from tensorglass._debugging.capture import Capture
from tensorglass._monitoring.guard import describe_error


class Saved(NamedTuple):
    path: str | None
    name: str  # Its file's, if that is among the run's captures.
    first_bad: dict[str, Any] | None
    account: str  # The root cause, and where to look further.


def save(capture: Capture, run_folder: str) -> Saved:
    """Does not raise. Where the run's folder fails, it tries the temporary one."""
    try:
        path = _write_anew(capture, os.path.join(run_folder, "plugins", "tensorglass", "captures"))
        return _explain(capture, path, os.path.basename(path), [])
    except Exception as error:
        failure = f"The capture could not be saved in {run_folder}: {describe_error(error)}."
    folder = None
    try:
        folder = tempfile.mkdtemp(prefix="tensorglass-")
        return _explain(capture, _write_anew(capture, folder), "", [failure])
    except Exception:
        if folder is not None:
            with contextlib.suppress(OSError):
                os.rmdir(folder)
        return Saved(None, "", None, "\n".join(filter(None, [capture.name_culprit(), failure])))


def remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)


def _write_anew(capture: Capture, folder: str) -> str:
    """Never over another's, though several workers may share the folder."""
    partial = os.path.join(folder, f".{uuid.uuid4().hex}.partial")
    try:
        capture.write(partial)
        endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        stem = os.path.join(folder, f"step-{capture.heading.step}")
        paths = (f"{stem}{ending}.tgcapture" for ending in endings)
        return next(path for path in paths if _take_name(partial, path))
    finally:
        remove(partial)


def _take_name(partial: str, path: str) -> bool:
    try:
        os.link(partial, path)
    except OSError:
        if os.path.lexists(path):
            return False
        os.rename(partial, path)  # This file system has no links.
    return True


def _explain(capture: Capture, path: str, name: str, remarks: list[str]) -> Saved:
    first_bad, cause = None, capture.name_culprit()
    with contextlib.suppress(Exception):
        described, text = _writer.explain_capture(os.fsencode(path))
        first_bad = json.loads(described)
        cause = text if first_bad else None
    advice = f"To look at the step, run: tensorglass debug {shlex.quote(path)}"
    return Saved(
        path, name, first_bad, "\n".join(filter(None, [cause, *capture.notes, *remarks, advice]))
    )
