"""Time inside the Keras callback at its defaults. KERAS_BACKEND chooses the backend."""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np

import tensorglass
from tensorglass.keras import Callback

EPOCHS = 10
BATCHES = 1000
STEPS = EPOCHS * BATCHES
WIDTH = 500


def timed(method: Callable[..., Any], spent: list[float]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        result = method(*arguments, **keywords)
        spent.append(time.perf_counter() - start)
        return result

    return call


def after_queued_steps(method: Callable[..., Any], model: Any) -> Callable[..., Any]:
    """JAX runs steps behind the loop. Waiting for those is the training's time, not the hook's."""
    import jax

    def call(*arguments: Any, **keywords: Any) -> Any:
        jax.block_until_ready(jax.live_arrays())
        return method(*arguments, **keywords)

    return call


def main() -> None:
    layers = [keras.layers.Dense(WIDTH, activation="tanh") for _ in range(4)]
    model = keras.Sequential([keras.Input((WIDTH,)), *layers])
    model.compile(keras.optimizers.SGD(0.001), "mse")
    data = np.random.default_rng(0).normal(size=(2 * BATCHES, WIDTH)).astype("float32")

    def micros_per_step(epochs: int, *callbacks: Any) -> float:
        start = time.perf_counter()
        model.fit(data, data, batch_size=2, epochs=epochs, verbose=0, callbacks=list(callbacks))
        return 1e6 * (time.perf_counter() - start) / (epochs * BATCHES)

    model.fit(data[:4], data[:4], batch_size=2, verbose=0)  # Compiles.
    without = micros_per_step(2)
    with tempfile.TemporaryDirectory() as folder:
        spent: list[float] = []
        callback = timed(Callback, spent)(folder)
        for name in vars(Callback):
            if name.startswith(("on_", "set_")):
                setattr(callback, name, timed(getattr(callback, name), spent))
        if keras.backend.backend() == "jax":
            begin = after_queued_steps(callback.on_train_batch_begin, model)
            setattr(callback, "on_train_batch_begin", begin)  # noqa: B010 - mypy refuses assignment
        with_hook = micros_per_step(EPOCHS, callback)
        points = len(tensorglass.read(folder).scalars("train", "norms/weights"))
        profiles = [*Path(folder).rglob("*.xplane.pb"), *Path(folder).rglob("*.pt.trace.json")]
    if points < STEPS // 100 or len(profiles) != 1:
        raise SystemExit(f"The callback wrote {points} norms and {len(profiles)} profiles")
    result = {
        "micros_per_step": 1e6 * sum(spent) / STEPS,
        "steps": STEPS,
        "parameters": model.count_params(),
        "step_micros_without": without,
        "step_micros_with": with_hook,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
