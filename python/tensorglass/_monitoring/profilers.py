"""Placeholder while the profilers are written."""

from __future__ import annotations

from typing import Any


class StepProfiler:
    @staticmethod
    def for_jax(monitor: Any, step: int) -> StepProfiler:
        return StepProfiler()

    def between_steps(self, step: int, *results: Any) -> None:
        pass

    def stop(self) -> None:
        pass
