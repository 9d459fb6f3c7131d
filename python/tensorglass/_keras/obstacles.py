"""Decides how a step's activations and gradients can be had, if at all."""

from __future__ import annotations

import sys
from typing import Any

from tensorglass._keras import models

PUBLISH = "hand it in with callback.publish"


def runs_in_python(model: Any) -> bool:
    if models.backend() == "torch":
        return bool(model.run_eagerly or not model.jit_compile)
    if models.backend() == "tensorflow":
        return bool(model.run_eagerly or sys.modules["tensorflow"].config.functions_run_eagerly())
    return False  # Even uncompiled, JAX differentiates by tracing.


def find_obstacle(model: Any) -> str | None:
    """Why activations and gradients cannot be had, and what to do."""
    backend = models.backend()
    if is_distributed(model):
        return (
            "The training is distributed, and another pass on one worker could stall the rest. "
            f"Watch the weights, or {PUBLISH}."
        )
    if runs_in_python(model):
        return None
    if backend == "torch":
        return "torch.compile hides it. Compile the model with jit_compile=False."
    if not getattr(model.train_step, "__module__", "").startswith("keras."):
        fix = "Compile it with run_eagerly=True, or" if backend == "tensorflow" else "Instead,"
        return f"The model has its own train_step, which cannot be repeated. {fix} {PUBLISH}."
    return None


def is_distributed(model: Any) -> bool:
    if models.backend() == "jax":
        return bool(sys.modules["jax"].process_count() > 1)
    if models.backend() == "tensorflow":
        distribute = sys.modules["tensorflow"].distribute
        return (
            distribute.has_strategy() or model.distribute_strategy is not distribute.get_strategy()
        )
    return False
