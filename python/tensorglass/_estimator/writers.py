"""Keeps a process to one growing event file in each run.

TensorBoard's Python loader never returns to a file once it has seen a later one, so of two writers
in a folder it loses one. All hooks therefore share a writer for each folder, and Estimator's own
records for that folder go through it too.
"""

from __future__ import annotations

import os
from typing import Any

from tensorglass._estimator.framework import tf
from tensorglass._monitoring.monitor import Monitor
from tensorglass._writing.summary_writer import LazyWriter, SummaryWriter

_WRITERS: dict[str, LazyWriter] = {}


class SharingMonitor(Monitor):
    """Writes with its folder's shared writer, which it leaves open when it is closed."""

    @property
    def writer(self) -> LazyWriter:
        folder = os.fspath(super().writer.log_dir)
        if folder not in _WRITERS:
            real = os.path.realpath(folder)
            _WRITERS[folder] = _WRITERS.setdefault(real, LazyWriter(folder))
        return _WRITERS[folder]

    def flush(self) -> None:
        self.writer.flush()


def share_with_tensorflow(writer: SummaryWriter) -> None:
    """Redirects the FileWriters that TensorFlow keeps for the writer's folder, if there are any."""
    folder = os.path.realpath(writer.log_dir)
    for name, theirs in list(tf.summary.FileWriterCache._cache.items()):
        if os.path.realpath(name) != folder or isinstance(theirs.event_writer, _Redirect):
            continue
        # Whatever comes next starts a file that sorts after both of the present ones.
        writer.close()
        finished, theirs.event_writer = theirs.event_writer, _Redirect(writer, name)
        finished.close()


class _Redirect:
    """Takes the place of a FileWriter's EventFileWriter."""

    def __init__(self, writer: SummaryWriter, name: str) -> None:
        self._writer = writer
        self._name = name

    def get_logdir(self) -> str:
        return self._name

    def add_event(self, event: Any) -> None:
        self._writer.file_writer.add_event(event, walltime=event.wall_time)

    def flush(self) -> None:
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()

    def reopen(self) -> None:
        """A closed writer reopens by itself."""
