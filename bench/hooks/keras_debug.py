"""What the debugger adds to a healthy Keras step. KERAS_BACKEND chooses the backend."""

import json
import statistics
import tempfile
import time
from typing import Any

import keras
import numpy as np

from tensorglass.keras import Callback

CLASSES = 10
STEP_SECONDS = 0.01
ROUNDS = 11
BATCHES = 40
QUIET: dict[str, Any] = {"scalars_every": None, "histograms_every": None, "trace_at": None}


class Clock(keras.callbacks.Callback):  # type: ignore[misc]
    """Times each epoch up to its last metrics, so that JAX's queued steps count."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds = 0.0
        self._start = 0.0

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._start = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.seconds = time.perf_counter() - self._start


def make_convolutional() -> Any:
    layers = keras.layers
    hidden = [layers.Conv2D(32, 3, strides=stride, activation="relu") for stride in (1, 2, 1)]
    head = [layers.GlobalAveragePooling2D(), layers.Dropout(0.1), layers.Dense(CLASSES)]
    return keras.Sequential([keras.Input((28, 28, 1)), *hidden, *head])


def make_dense() -> Any:
    """The armed callback keeps the weights and Adam's moments, of which this has far more."""
    hidden = [keras.layers.Dense(256, activation="tanh") for _ in range(4)]
    head = [keras.layers.Dropout(0.1), keras.layers.Dense(CLASSES)]
    return keras.Sequential([keras.Input((256,)), *hidden, *head])


def step_seconds(model: Any, batch: int, batches: int, **options: Any) -> float:
    """Of the second epoch, as the first traces and compiles."""
    random = np.random.default_rng(0)
    x = random.random((batches * batch, *model.input_shape[1:]), dtype="float32")
    y = random.integers(CLASSES, size=len(x), dtype="int32")
    clock = Clock()
    with tempfile.TemporaryDirectory() as folder:
        callbacks = [clock, Callback(folder, **QUIET, **options)] if options else [clock]
        model.fit(x, y, batch, epochs=2, verbose=0, shuffle=False, callbacks=callbacks)
    return clock.seconds / batches


def measure(model: Any) -> dict[str, float]:
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    batch = 32
    for _ in range(3):
        batch = max(1, round(batch * STEP_SECONDS / step_seconds(model, batch, BATCHES)))
    bare, ratios = [], []
    for index in range(ROUNDS):
        seconds = {}
        for is_armed in (False, True) if index % 2 else (True, False):
            options = {"break_on": "nan"} if is_armed else {}
            seconds[is_armed] = step_seconds(model, batch, BATCHES, **options)
        bare.append(seconds[False])
        ratios.append(seconds[True] / seconds[False])
    always_on = step_seconds(model, batch, BATCHES // 4, break_on="nan", check="ops")
    return {
        "step_micros_without": 1e6 * statistics.median(bare),
        "armed_ratio": statistics.median(ratios),
        "ops_ratio": always_on / statistics.median(bare),
        "parameters": model.count_params(),
    }


def main() -> None:
    result = measure(make_convolutional())
    result.update({f"dense_{name}": value for name, value in measure(make_dense()).items()})
    print(json.dumps(result))


if __name__ == "__main__":
    main()
