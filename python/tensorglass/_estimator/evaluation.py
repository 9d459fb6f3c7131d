"""Logs a session that evaluates. All its batches share one global step, and give one point."""

from __future__ import annotations

import numbers
from collections import Counter
from typing import Any

from tensorglass._estimator.framework import tf
from tensorglass._estimator.recorder import Recorder
from tensorglass._estimator.summaries import Summaries, to_scalar
from tensorglass._estimator.surroundings import Surroundings, is_within
from tensorglass._monitoring.guard import Guard
from tensorglass._monitoring.monitor import Monitor

# The last of these is kept: the first batches warm up, but there may be no others.
_TRACED_BATCHES = 3


class Evaluation(Recorder):
    def __init__(
        self,
        session: Any,
        around: Surroundings,
        monitor: Monitor,
        logdir: str,
        guard: Guard,
        wants_summaries: bool,
        wants_trace: bool,
    ) -> None:
        super().__init__(session, around, monitor, logdir, guard)
        global_step = self._flow.global_step
        self._step = 0 if global_step is None else int(session.run(global_step))
        monitor.due(self._step)  # Starts the system's metrics.
        self._wants_trace = monitor.trace_is_due(self._step) or wants_trace
        self._metric_names = set(around.metrics)
        are_saved = around.eval_dir is not None and is_within(around.eval_dir, logdir)
        self._unsaved_metrics = around.metrics if wants_summaries and not are_saved else {}
        if not wants_summaries:
            self._sources = []
        self._batches = 0
        self._summaries: Summaries | None = None
        self._sums: dict[str, float] = {}
        self._counts: Counter[str] = Counter()
        self._others: dict[str, Any] = {}
        self._trace: Any = None

    def _prepare(self, arguments: Any) -> Any:
        self._debug_step(self._step, "eval")
        # Images and the like come from the first batch, and scalars from all.
        if self._summaries is None or self._batches == 1:
            sources = [s for s in self._sources if self._batches == 0 or s.is_scalar()]
            self._summaries = Summaries(sources, self._flow, *self._analyse(arguments), self._guard)
        is_traced = self._wants_trace and self._batches < _TRACED_BATCHES
        options = self._tracer.start() if is_traced else None
        return tf.train.SessionRunArgs(self._summaries.fetches, options=options)

    def _record(self, session: Any, values: Any, is_traced: bool) -> None:
        self._batches += 1
        if is_traced:
            self._trace = self._tracer.finish(values)
        assert self._summaries is not None
        for value in self._summaries.compute(session, values.results):
            if value.tag in self._metric_names:
                continue
            if (number := to_scalar(value)) is None:
                self._others.setdefault(value.tag, value)
            else:
                self._sums[value.tag] = self._sums.get(value.tag, 0) + number
                self._counts[value.tag] += 1

    def end(self, session: Any) -> None:
        writer = self._monitor.writer
        self._log_graph()
        if self._trace is not None:
            self._tracer.save(self._trace, self._step)
        scalars: dict[str, Any] = {tag: s / self._counts[tag] for tag, s in self._sums.items()}
        with self._guard("read the evaluation's metrics"):
            metrics = session.run(self._unsaved_metrics) if self._unsaved_metrics else {}
            scalars.update({k: v for k, v in metrics.items() if isinstance(v, numbers.Real)})
        with self._guard("save the evaluation's summaries"):
            writer.log(scalars, self._step)
            if self._others:
                writer.file_writer.add_summary(tf.Summary(value=self._others.values()), self._step)
        super().end(session)
