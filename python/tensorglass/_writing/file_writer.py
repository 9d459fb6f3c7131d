"""Takes protobuf messages that a framework has made."""

from __future__ import annotations

import time
from typing import Any

from tensorglass import _writer
from tensorglass._writing.arguments import blaming, to_when


class FileWriter:
    """What PyTorch offers as `writer.file_writer`. Summaries and graphs may be bytes."""

    def __init__(self, native: _writer.Writer, folder: str) -> None:
        self._native = native
        self._folder = folder

    def get_logdir(self) -> str:
        return self._folder

    def add_summary(
        self, summary: Any, global_step: Any = None, walltime: float | None = None
    ) -> None:
        with blaming("summary"):
            message, when = _serialize(summary), to_when(global_step, walltime)
        self._native.add_summary(message, when)

    def add_event(self, event: Any, step: Any = None, walltime: float | None = None) -> None:
        """`event` is an Event message, whose time and step are set here."""
        with blaming("event"):
            number, seconds = to_when(step, walltime)
            event.wall_time = time.time() if seconds is None else seconds
            if step is not None:
                event.step = number
            message = _serialize(event)
        self._native.add_event(message)

    def add_graph_def(self, graph_def: Any) -> None:
        with blaming("graph"):
            message = _serialize(graph_def)
        self._native.add_graph_def(message, (0, None))

    def add_run_metadata(self, run_metadata: Any, tag: str, global_step: Any = None) -> None:
        with blaming(tag):
            message, when = _serialize(run_metadata), to_when(global_step)
        self._native.add_run_metadata(tag, message, when)

    def flush(self) -> None:
        self._native.flush()

    def close(self) -> None:
        self._native.close()


def _serialize(message: Any) -> bytes:
    if isinstance(message, bytes):
        return message
    if not hasattr(message, "SerializeToString"):
        raise TypeError(f"expected a protobuf message or bytes, not {type(message).__name__}")
    return bytes(message.SerializeToString())
