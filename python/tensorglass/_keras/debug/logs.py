"""Reads what a step logs."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from tensorglass._arrays import to_number
from tensorglass._monitoring.tensors import flatten


class Logs:
    """Keras logs the mean over the epoch so far, which one bad batch spoils for good."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._is_spoilt = False

    def begin_epoch(self) -> None:
        self._is_spoilt = False

    def scalars(self, logs: Any) -> dict[str, float]:
        return {self._prefix + name: to_number(v) for name, v in flatten(logs) if _is_number(v)}

    def loss(self, logs: Any) -> float | None:
        """A `train_step` of the user's may log several, such as a GAN's two, or none."""
        if not isinstance(logs, Mapping):
            return None
        names = ["loss"] if "loss" in logs else [name for name in logs if "loss" in str(name)]
        losses = [to_number(logs[name]) for name in names if _is_number(logs[name])]
        return sum(losses) if losses else None

    def has_finite_loss(self, logs: Any) -> bool:
        return math.isfinite(self.loss(logs) or 0)

    def judge(self, logs: Any) -> bool | None:
        """Whether the step's own loss is finite, or None if the mean cannot tell."""
        was_spoilt, self._is_spoilt = self._is_spoilt, not self.has_finite_loss(logs)
        if self._is_spoilt:
            return None if was_spoilt else False
        return True


def _is_number(value: Any) -> bool:
    shape = getattr(value, "shape", None)
    return isinstance(value, (int, float)) if shape is None else math.prod(shape) == 1
