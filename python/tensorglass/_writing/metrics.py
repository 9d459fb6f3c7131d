"""Metrics that take data a batch at a time, in bounded memory."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from tensorglass._arrays import Array, to_real_array


class Classified(NamedTuple):
    labels: Array
    predicted: Array
    weights: Array
    # As far as this batch tells.
    class_count: int


def weighted(values: Any, weights: Any) -> tuple[Array, Array]:
    array = to_real_array(values).astype(np.float64)
    return array.ravel(), _spread(weights, array.shape)


def classify(labels: Any, predictions: Any, weights: Any, threshold: float) -> Classified:
    truths, guesses = to_real_array(labels), to_real_array(predictions)
    class_count = 2
    if guesses.size != truths.size:
        _check_scores_by_class(truths, guesses)
        class_count = guesses.shape[-1]
        guesses = guesses.argmax(axis=-1)
    elif guesses.dtype.kind == "f":
        _check_binary(
            truths, "with one float a label; otherwise pass integer classes or all scores"
        )
        guesses = guesses > threshold
    _check_same_layout(truths, guesses)
    if truths.dtype.kind == "f" and np.any(truths != np.round(truths)):
        raise ValueError("labels must be whole numbers")
    return Classified(
        truths.astype(np.int64).ravel(),
        guesses.astype(np.int64).ravel(),
        _spread(weights, truths.shape),
        class_count,
    )


def score(labels: Any, scores: Any, weights: Any) -> tuple[Array, Array, Array]:
    truths, values = to_real_array(labels), to_real_array(scores).astype(np.float64)
    _check_binary(truths, "for AUC; for one class of several, pass `labels == that_class`")
    if values.size != truths.size:
        _check_scores_by_class(truths, values)
        if values.shape[-1] != 2:
            raise ValueError("AUC takes one score a label, or two; pass one class's column")
        # Orders the examples alike for probabilities and for logits.
        values = values[..., 1] - values[..., 0]
    _check_same_layout(truths, values)
    return truths.ravel() == 1, values.ravel(), _spread(weights, truths.shape)


def _check_scores_by_class(labels: Array, scores: Array) -> None:
    if scores.ndim == 0 or math.prod(scores.shape[:-1]) != labels.size:
        raise ValueError(
            f"labels of shape {list(labels.shape)} do not fit predictions of shape "
            f"{list(scores.shape)}; the classes must be the last axis"
        )


def _check_same_layout(labels: Array, predictions: Array) -> None:
    if _is_rearranged(labels.shape, predictions.shape):
        raise ValueError(
            f"labels of shape {list(labels.shape)} do not fit predictions for the shape "
            f"{list(predictions.shape)}; order their axes alike, with any classes last"
        )


def _is_rearranged(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether flattening two shapes of one size would pair the wrong elements."""
    first, second = ([size for size in shape if size != 1] for shape in (one, other))
    return first != second and sorted(first) == sorted(second)


def _check_binary(labels: Array, advice: str) -> None:
    if not np.all((labels == 0) | (labels == 1)):
        raise ValueError(f"labels must be 0 or 1 {advice}")


def _spread(weights: Any, shape: tuple[int, ...]) -> Array:
    array = to_real_array(1.0 if weights is None else weights).astype(np.float64)
    if not np.all(array >= 0):
        raise ValueError("weights must be 0 or more")
    if array.size != math.prod(shape) or _is_rearranged(array.shape, shape):
        try:
            array = np.broadcast_to(array, shape)
        except ValueError:
            raise ValueError(
                f"weights of shape {list(array.shape)} do not fit values of shape {list(shape)}"
            ) from None
    return array.ravel()


class Metric(ABC):
    @abstractmethod
    def result(self) -> float: ...


class Mean(Metric):
    def __init__(self) -> None:
        self._sum = 0.0
        self._weight = 0.0

    def add(self, values: Array, weights: Array) -> None:
        counted = weights > 0  # A masked NaN does not count.
        self._sum += float(np.dot(values[counted], weights[counted]))
        self._weight += float(weights.sum())

    def result(self) -> float:
        return self._sum / self._weight if self._weight else math.nan


class Accuracy(Mean):
    pass


class _ShareOfHits(Metric):
    """For each class, the right predictions as a share of some total. 0 of 0 is 0."""

    def __init__(self) -> None:
        self._hits: Counter[int] = Counter()
        self._totals: Counter[int] = Counter()
        self._seen: set[int] = set()
        self._class_count = 2
        self._positive: int | None = None

    @abstractmethod
    def _totalled(self, batch: Classified) -> Array: ...

    def add(self, batch: Classified, positive: int | None) -> None:
        self._positive = positive
        self._class_count = max(self._class_count, batch.class_count)
        hits = batch.weights * (batch.labels == batch.predicted)
        self._hits.update(_sum_by_class(batch.labels, hits))
        self._totals.update(_sum_by_class(self._totalled(batch), batch.weights))
        counted = batch.weights > 0
        self._seen.update(np.union1d(batch.labels[counted], batch.predicted[counted]).tolist())

    def result(self) -> float:
        if self._positive is not None:
            classes = {self._positive}
        elif self._class_count == 2 and self._seen <= {-1, 0, 1}:
            classes = {1}
        else:
            classes = self._seen
        shares = [self._hits[each] / (self._totals[each] or 1) for each in classes]
        return math.fsum(shares) / len(shares) if shares else math.nan


def _sum_by_class(classes: Array, weights: Array) -> dict[int, Any]:
    distinct, index = np.unique(classes, return_inverse=True)
    return dict(zip(distinct.tolist(), np.bincount(index, weights).tolist()))


class Precision(_ShareOfHits):
    def _totalled(self, batch: Classified) -> Array:
        return batch.predicted


class Recall(_ShareOfHits):
    def _totalled(self, batch: Classified) -> Array:
        return batch.labels


class Auc(Metric):
    """Exact up to MOST_SCORES distinct scores. Past that, neighbours count as ties."""

    MOST_SCORES = 2**19

    def __init__(self) -> None:
        # Each part has three rows: the scores, and their positive and negative weights.
        self._parts: list[Array] = []
        self._size = 0
        self._has_nan = False

    def add(self, is_positive: Array, scores: Array, weights: Array) -> None:
        part = np.stack([scores, weights * is_positive, weights * ~is_positive])[:, weights > 0]
        self._has_nan |= bool(np.isnan(part[0]).any())
        self._parts.append(part)
        self._size += part.shape[1]
        if self._size > 2 * self.MOST_SCORES:
            self._compact()

    def result(self) -> float:
        _, positive, negative = self._compact()
        pairs = positive.sum() * negative.sum()
        if self._has_nan or pairs == 0:
            return math.nan
        return float(np.dot(positive, np.cumsum(negative) - negative / 2) / pairs)

    def _compact(self) -> Array:
        all_scores, positive, negative = np.concatenate(self._parts, axis=1)
        scores, group = np.unique(all_scores, return_inverse=True)
        if len(scores) > self.MOST_SCORES:
            # Groups of equal weight, so that those joined before do not keep on growing.
            weight = np.bincount(group, positive + negative)
            rank = (np.cumsum(weight) - weight / 2) / weight.sum()
            _, first, joined = np.unique(
                (rank * self.MOST_SCORES).astype(np.int64), return_index=True, return_inverse=True
            )
            last = np.append(first[1:], len(scores)) - 1
            scores, group = scores[(first + last) // 2], joined[group]
        whole = np.stack([scores, np.bincount(group, positive), np.bincount(group, negative)])
        self._parts, self._size = [whole], len(scores)
        return whole
