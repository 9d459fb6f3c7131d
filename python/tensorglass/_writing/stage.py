"""A part of training with its own curves and streaming metrics."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any, TypeVar

from tensorglass import _writer
from tensorglass._writing import metrics
from tensorglass._writing.arguments import blaming, to_integer, to_when
from tensorglass._writing.base_writer import BaseWriter, LatestStep

if TYPE_CHECKING:
    from typing_extensions import Self

_Metric = TypeVar("_Metric", bound=metrics.Metric)


class StageClock:
    """Chooses the steps of a stage that is given none."""

    def __init__(self) -> None:
        self._last_seen: int | None = None
        self._last_chosen = -1

    def choose(self, latest: int | None) -> int:
        """The step that training has reached; if that has not moved, one more than last time."""
        if latest is not None and latest != self._last_seen:
            self._last_chosen = self._last_seen = latest
        else:
            self._last_chosen += 1
        return self._last_chosen


class Stage(BaseWriter):
    """A writer for a sub-run, with metrics that sum over all the batches of one entry.

    Each metric takes a batch at a time, and optional weights that broadcast against it.
    """

    def __init__(
        self,
        native: _writer.Writer,
        folder: str,
        latest: LatestStep,
        clock: StageClock,
        step: int | None,
    ) -> None:
        super().__init__(native, folder, latest)
        self.step = step
        self._clock = clock
        self._metrics: dict[str, metrics.Metric] = {}
        self._lock = threading.RLock()

    def mean(self, tag: str, values: Any, weights: Any = None) -> None:
        """For a batch's mean loss, give the batch's size as its weight."""
        with blaming(tag), self._lock:
            batch = metrics.weighted(values, weights)
            self._metric(tag, metrics.Mean).add(*batch)

    def accuracy(
        self, tag: str, labels: Any, predictions: Any, weights: Any = None, threshold: float = 0.5
    ) -> None:
        """Predictions are classes, scores for each class, or for two classes one float each."""
        with blaming(tag), self._lock:
            batch = metrics.classify(labels, predictions, weights, threshold)
            self._metric(tag, metrics.Accuracy).add(batch.labels == batch.predicted, batch.weights)

    def precision(
        self,
        tag: str,
        labels: Any,
        predictions: Any,
        weights: Any = None,
        threshold: float = 0.5,
        positive: int | None = None,
    ) -> None:
        """Of the class `positive`; by default class 1 of two, or the mean over more than two."""
        with blaming(tag), self._lock:
            batch = metrics.classify(labels, predictions, weights, threshold)
            chosen = None if positive is None else to_integer(positive, "positive")
            self._metric(tag, metrics.Precision).add(batch, chosen)

    def recall(
        self,
        tag: str,
        labels: Any,
        predictions: Any,
        weights: Any = None,
        threshold: float = 0.5,
        positive: int | None = None,
    ) -> None:
        """Of the class `positive`; by default class 1 of two, or the mean over more than two."""
        with blaming(tag), self._lock:
            batch = metrics.classify(labels, predictions, weights, threshold)
            chosen = None if positive is None else to_integer(positive, "positive")
            self._metric(tag, metrics.Recall).add(batch, chosen)

    def auc(self, tag: str, labels: Any, scores: Any, weights: Any = None) -> None:
        """The area under the ROC curve, for labels of 0 and 1. Scores may be logits."""
        with blaming(tag), self._lock:
            batch = metrics.score(labels, scores, weights)
            self._metric(tag, metrics.Auc).add(*batch)

    def results(self) -> dict[str, float]:
        """Each metric's value so far. They stay after the stage is left."""
        with self._lock:
            return {tag: metric.result() for tag, metric in self._metrics.items()}

    def _metric(self, tag: str, kind: type[_Metric]) -> _Metric:
        metric = self._metrics.setdefault(tag, kind())
        if not isinstance(metric, kind) or type(metric) is not kind:
            earlier = type(metric).__name__.lower()
            raise ValueError(f"this stage already has it as {earlier}(); choose another tag")
        return metric

    def __enter__(self) -> Self:
        self._metrics = {}
        return self

    def __exit__(self, exception_type: object, *exception: object) -> None:
        # Metrics over part of the data would look like those over all of it.
        if exception_type is not None or not self._metrics:
            return
        step = self.step if self.step is not None else self._clock.choose(self._latest.step)
        self._native.log(list(self.results().items()), to_when(step))
