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
            if not hasattr(event, "wall_time"):
                raise TypeError(f"expected an Event message, not {type(event).__name__}")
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

    def add_graph(self, graph_profile: Any, walltime: float | None = None) -> None:
        """`graph_profile` is a GraphDef and a RunMetadata, as PyTorch's tracer returns them."""
        with blaming("graph"):
            graph, metadata = map(_serialize, graph_profile)
            when = to_when(None, walltime)
        self._native.add_graph_def(graph, when)
        self._native.add_run_metadata("step1", metadata, when)

    def add_onnx_graph(self, graph: Any, walltime: float | None = None) -> None:
        """`graph` is a GraphDef already, as in PyTorch."""
        with blaming("graph"):
            message, when = _serialize(graph), to_when(None, walltime)
        self._native.add_graph_def(message, when)

    def add_run_metadata(self, run_metadata: Any, tag: str, global_step: Any = None) -> None:
        with blaming(tag):
            message, when = _serialize(run_metadata), to_when(global_step)
        self._native.add_run_metadata(tag, message, when)

    def flush(self) -> None:
        self._native.flush()

    def close(self) -> None:
        self._native.close()

    def reopen(self) -> None:
        """Is never needed: logging after `close` starts a new file."""


def _serialize(message: Any) -> bytes:
    if isinstance(message, bytes):
        return message
    if not hasattr(message, "SerializeToString"):
        raise TypeError(f"expected a protobuf message or bytes, not {type(message).__name__}")
    return bytes(message.SerializeToString())
