"""Finds out what a session is for, and what its other hooks save.

TensorFlow tells a hook none of this, so it is read from the call stack and from the hooks' private
attributes. That API is frozen: Estimator ended with 2.15, and the rest is kept as it was.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from tensorglass._estimator.framework import tf

_MODES = {"_train_model": "train", "_evaluate_run": "eval", "predict": "predict"}


class Surroundings:
    """To be made within `after_create_session`, or within `begin`, where it knows no hooks."""

    def __init__(self, graph: Any) -> None:
        creator = next(_frames_in("monitored_session", "create_session"), None)
        self.hooks: list[Any] = list(creator.f_locals["self"]._hooks) if creator else []
        # The innermost call counts: train_and_evaluate evaluates from within its training.
        call = next(_frames_in("estimator", *_MODES), None)
        self.is_estimator = call is not None
        if call is not None:
            self.mode = _MODES[call.f_code.co_name]
        else:
            self.mode = "eval" if graph.get_collection(tf.GraphKeys.EVAL_STEP) else "train"
        # Where Estimator is going to write this evaluation's metrics.
        self.eval_dir: str | None = None
        self.metrics: dict[str, Any] = {}
        if call is not None and self.mode == "eval":
            self.eval_dir = call.f_locals["output_dir"]
            self.metrics = dict(call.f_locals["eval_dict"])
            del self.metrics[tf.GraphKeys.GLOBAL_STEP]
        # The EstimatorSpec of a training.
        self.spec: Any = None
        if call is not None and self.mode == "train":
            training = next(_frames_in("estimator", "_train_with_estimator_spec"), None)
            self.spec = training.f_locals["estimator_spec"] if training else None

    def summaries_saved_within(self, folder: str) -> list[Any]:
        return [
            summary
            for hook in self._of_type(tf.train.SummarySaverHook)
            if hook._summary_writer and is_within(hook._summary_writer.get_logdir(), folder)
            for summary in hook._get_summary_op() or []
        ]

    def summary_savers(self, folder: str) -> list[Any]:
        """Each of them marks the session's start in the folder, after the first step."""
        savers = self._of_type(tf.train.SummarySaverHook)
        return [hook for hook in savers if _writes_to(hook._summary_writer, folder)]

    def profilers(self, folder: str) -> list[Any]:
        profilers = self._of_type(tf.train.ProfilerHook)
        return [hook for hook in profilers if _writes_to(hook._file_writer, folder)]

    def logs_graph(self, folder: str) -> bool:
        savers = self._of_type(tf.train.CheckpointSaverHook)
        return any(_writes_to(getattr(hook, "_summary_writer", None), folder) for hook in savers)

    def after(self, hook: Any) -> list[Any]:
        return self.hooks[self.hooks.index(hook) + 1 :] if hook in self.hooks else []

    def _of_type(self, kind: type) -> list[Any]:
        return [hook for hook in self.hooks if isinstance(hook, kind)]


def is_tracing(profiler: Any) -> bool:
    """Whether a ProfilerHook saves the run in progress."""
    return bool(profiler._request_summary)


def pending_run_options() -> Any:
    """Within `before_run`: the RunOptions into which the hooks' are merged, or None."""
    frame = next(_frames_in("monitored_session", "_call_hook_before_run"), None)
    return frame.f_locals.get("options") if frame else None


def is_within(path: str, folder: str) -> bool:
    inner, outer = os.path.realpath(path), os.path.realpath(folder)
    return os.path.commonpath([inner, outer]) == outer


def is_same_folder(first: str, second: str) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)


def _writes_to(file_writer: Any, folder: str) -> bool:
    return file_writer is not None and is_same_folder(file_writer.get_logdir(), folder)


def _frames_in(module: str, *functions: str) -> Iterator[FrameType]:
    """The calls in progress of these functions of TensorFlow's, innermost first."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name in functions:
            name = frame.f_globals.get("__name__", "")
            if name.startswith("tensorflow") and name.endswith(f".{module}"):
                yield frame
        frame = frame.f_back
