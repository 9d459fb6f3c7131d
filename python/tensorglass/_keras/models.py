"""Reads a model in the same way on Keras 2 and 3, and on each backend."""

from __future__ import annotations

import re
import sys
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
    is_wrapped = not IS_KERAS_2 and isinstance(variable, keras.Variable)
    value = variable.value if is_wrapped else variable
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


def dynamic_scale(model: Any) -> Any:
    """The variable of a LossScaleOptimizer, which skips an update whose gradients overflow."""
    optimizer = getattr(model, "optimizer", None)
    if IS_KERAS_2:
        return getattr(getattr(optimizer, "_loss_scale", None), "_current_loss_scale", None)
    return getattr(optimizer, "dynamic_scale", None)


def gradient_accumulators(model: Any) -> list[Any]:
    return list(getattr(_optimizer(model), "_accumulated_gradients", ()))


def build_optimizer(model: Any) -> None:
    """As the first step would, if it is Keras's own."""
    optimizer = _optimizer(model) if IS_KERAS_2 else model.optimizer
    is_own_step = getattr(model.train_step, "__module__", "").startswith("keras.")
    is_built = getattr(optimizer, "_built" if IS_KERAS_2 else "built", False)
    if is_own_step and not is_built and hasattr(optimizer, "build") and _is_built(model):
        with (keras.backend if IS_KERAS_2 else keras).name_scope(optimizer.name):
            optimizer.build(model.trainable_weights)


def is_keras_function(function: Any) -> bool:
    """False of a user's wrapper, even one that has taken on the name and the module."""
    return str(getattr(function, "__globals__", {}).get("__name__")).startswith("keras.")


def _is_built(model: Any) -> bool:
    return bool(model.built and model.trainable_weights)


def state_variables(model: Any) -> list[Any]:
    """All that Keras knows a step to change: weights, seeds, metrics and the optimizers' own."""
    found = [*model.variables, *(v for metric in model.metrics for v in metric.variables)]
    for optimizer in optimizers(model):
        own = optimizer.variables
        found += own() if callable(own) else own
    if (scale := dynamic_scale(model)) is not None:
        found.append(scale)
    if not IS_KERAS_2:
        global_state = sys.modules["keras.src.backend.common.global_state"]
        if (seeds := global_state.get_global_attribute("global_seed_generator")) is not None:
            found.append(seeds.state)
    return list({id(variable): variable for variable in found}.values())


def hold_jax_state(model: Any, state: Any) -> None:
    """The model is empty during an epoch. This is what `jax_state_sync` will fill it with."""
    names = ["trainable_variables", "non_trainable_variables", "metrics_variables"]
    if len(state) > len(names):
        names.insert(2, "optimizer_variables")
    vars(model).update(_jax_state=dict(zip(names, state)), _jax_state_synced=False)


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
