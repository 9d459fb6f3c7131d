"""Reads a model in the same way on Keras 2 and 3, and on each backend."""

from __future__ import annotations

import re
from typing import Any

import keras

from tensorglass._arrays import to_number

IS_KERAS_2 = not hasattr(keras, "ops")


def backend() -> str:
    return str(keras.backend.backend())


def weights(model: Any) -> dict[str, Any]:
    """The backend's own tensors, by their tags."""
    variables = {
        **named_variables("weights", model.trainable_weights),
        **named_variables("non_trainable", model.non_trainable_weights),
    }
    return {name: local_value(variable) for name, variable in variables.items()}


def named_variables(group: str, variables: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for variable in variables:
        if "float" in str(variable.dtype):
            path = getattr(variable, "path", None) or re.sub(r":\d+$", "", variable.name)
            found[unused_name(f"{group}/{path}", found)] = variable
    return found


def unused_name(name: str, taken: Any) -> str:
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name}_{count}"
    return candidate


def local_value(variable: Any) -> Any:
    value = variable if IS_KERAS_2 else variable.value
    # Reading one of tf.distribute's variables whole can wait for every other worker to do so.
    return getattr(value, "_primary", value)


def _optimizer(model: Any) -> Any:
    optimizer = getattr(model, "optimizer", None)
    return getattr(optimizer, "inner_optimizer", optimizer)


def batches_trained(model: Any) -> int:
    optimizer = _optimizer(model)
    # With gradient accumulation, `iterations` counts only the updates.
    count = getattr(optimizer, "_iterations", None)
    return int(to_number(getattr(optimizer, "iterations", 0) if count is None else count))


def batches_per_call(model: Any) -> int:
    count = getattr(model, "_steps_per_execution" if IS_KERAS_2 else "steps_per_execution", None)
    return 1 if count is None else int(to_number(count))


def learning_rates(model: Any) -> dict[str, float | None]:
    """By their tags. A model with its own `train_step`, such as a GAN, may hold more optimizers."""
    rates = {"learning_rate": _next_rate(_optimizer(model))}
    for name, value in vars(model).items():
        if _is_optimizer(value) and value is not getattr(model, "optimizer", None):
            rates[f"learning_rate/{name}"] = _next_rate(getattr(value, "inner_optimizer", value))
    return rates


def rates_in_use(model: Any, rates: dict[str, float | None]) -> dict[str, float | None]:
    """Ask after a step. `compile` gives an optimizer even to a model that never uses it."""
    # One that scales the loss may have skipped its first updates.
    if batches_trained(model) or hasattr(getattr(model, "optimizer", None), "inner_optimizer"):
        return rates
    return {tag: rate for tag, rate in rates.items() if tag != "learning_rate"}


def optimizers(model: Any) -> list[Any]:
    found = [getattr(model, "optimizer", None), *vars(model).values()]
    return list({id(value): value for value in found if _is_optimizer(value)}.values())


def loss_scale(optimizer: Any) -> Any:
    """What the step multiplies the loss by, and so the gradients."""
    if IS_KERAS_2:
        return getattr(optimizer, "loss_scale", 1.0)
    return optimizer.scale_loss(1.0)


def _is_optimizer(value: Any) -> bool:
    is_legacy = IS_KERAS_2 and isinstance(value, keras.optimizers.legacy.Optimizer)
    return is_legacy or isinstance(value, keras.optimizers.Optimizer)


def _next_rate(optimizer: Any) -> float | None:
    # In Keras 2, the public attribute of a schedule is the last rate, or the schedule itself.
    rate = getattr(optimizer, "_learning_rate", None)
    if not (IS_KERAS_2 and callable(rate)):
        rate = getattr(optimizer, "learning_rate", None)
    if isinstance(rate, keras.optimizers.schedules.LearningRateSchedule):
        rate = rate(optimizer.iterations)
    elif callable(rate):
        rate = rate()
    return None if rate is None else to_number(rate)
