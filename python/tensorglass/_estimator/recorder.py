"""What the recorders of a training and of an evaluation share."""

from __future__ import annotations

import abc
from typing import Any, Literal

from tensorglass._estimator.dataflow import Dataflow
from tensorglass._estimator.debug.session import DebugSession
from tensorglass._estimator.summaries import find_sources
from tensorglass._estimator.surroundings import Surroundings
from tensorglass._estimator.traces import Tracer
from tensorglass._monitoring.guard import Guard
from tensorglass._monitoring.monitor import Monitor


class Recorder(abc.ABC):
    """Logs one session. It keeps no reference to it, so that the two are collected together."""

    def __init__(
        self, session: Any, around: Surroundings, monitor: Monitor, logdir: str, guard: Guard
    ) -> None:
        self._monitor = monitor
        self._guard = guard
        self._flow = Dataflow(session.graph)
        self._tracer = Tracer(monitor.writer, around.profilers(monitor.logdir), guard)
        self._is_graph_logged = around.logs_graph(monitor.logdir)
        self._sources = []
        with guard("find the summaries"):
            self._sources = find_sources(session.graph, around.summaries_saved_within(logdir))
        self._context: Any = None
        self._request: Any = None
        self.debug: DebugSession | None = None

    def before_run(self, context: Any) -> Any:
        # A hook that is listed twice is called twice for each run.
        if context is not self._context:
            self._context, self._request = context, None
            self._request = self._prepare(context.original_args)
        return self._request

    def after_run(self, context: Any, values: Any) -> None:
        request, self._context, self._request = self._request, None, None
        if request is not None:
            self._record(context.session, values, is_traced=request.options is not None)

    def end(self, session: Any) -> None:
        if self.debug is not None:
            self.debug.end(session)
        self._monitor.close()
        self._monitor.flush()

    @abc.abstractmethod
    def _prepare(self, arguments: Any) -> Any:
        """The SessionRunArgs to add to the caller's, or None to pass over this run."""

    @abc.abstractmethod
    def _record(self, session: Any, values: Any, is_traced: bool) -> None: ...

    def _debug_step(self, step: int, mode: Literal["train", "eval"]) -> None:
        """Within `_prepare`."""
        if self.debug is not None:
            self.debug.before_step(self._context, step, mode)

    def _analyse(self, arguments: Any) -> tuple[set[Any], set[str]]:
        """The ops that the caller's run executes, and the names of the tensors that it feeds."""
        fed = {tensor.name for tensor in self._flow.elements(list(arguments.feed_dict or ()))}
        return self._flow.ops_run_by(self._flow.elements(arguments.fetches), fed), fed

    def _log_graph(self) -> None:
        if not self._is_graph_logged:
            self._is_graph_logged = True
            with self._guard("log the graph"):
                graph_def = self._flow.graph.as_graph_def(add_shapes=True)
                self._monitor.writer.file_writer.add_graph_def(graph_def)
