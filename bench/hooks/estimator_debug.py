"""How much slower a healthy step of about 10 ms is under the Estimator hook's debugger.

Three sessions of one model take turns, so that the machine's changes of pace fall on all alike.
"""

import contextlib
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from tensorglass.estimator import Hook

WIDTH = 512
LAYERS = 4
STEP_SECONDS = 0.010
ROUNDS = 60
STEPS_A_TURN = 10
VARIANTS: dict[str, dict[str, Any]] = {
    "unarmed": {},
    "armed": {"break_on": "nan"},
    "always_on": {"break_on": "nan", "check": "ops"},
}


def start(stack: contextlib.ExitStack, batch: int, hook: Hook) -> Callable[[int], float]:
    """Gives a function that trains so many steps, and returns the seconds that each took."""
    with tf.Graph().as_default():
        tf.set_random_seed(0)
        batches = tf.data.Dataset.from_tensors(tf.random.stateless_normal([batch, WIDTH], [0, 0]))
        values = features = tf.data.make_one_shot_iterator(batches.repeat()).get_next()
        for layer in range(LAYERS):
            kernel = tf.get_variable(f"kernel_{layer}", [WIDTH, WIDTH])
            bias = tf.get_variable(f"bias_{layer}", [WIDTH])
            values = tf.nn.dropout(tf.tanh(tf.matmul(values, kernel) + bias), rate=0.1)
        loss = tf.reduce_mean(tf.square(values - features))
        train = tf.train.AdamOptimizer(1e-4).minimize(loss, tf.train.get_or_create_global_step())
        session = stack.enter_context(tf.train.MonitoredTrainingSession(hooks=[hook]))

    def take_steps(count: int) -> float:
        began = time.perf_counter()
        for _ in range(count):
            session.run([train, loss])
        return (time.perf_counter() - began) / count

    take_steps(STEPS_A_TURN)
    return take_steps


def make_hook(folder: str, name: str, **options: Any) -> Hook:
    quiet: dict[str, Any] = {"histograms_every": None, "trace_at": None}
    return Hook(os.path.join(folder, name), **quiet, **options)


def choose_batch(folder: str) -> int:
    """The size at which a step takes about STEP_SECONDS on this machine."""
    batch = 128
    for _ in range(3):
        with contextlib.ExitStack() as stack:
            take_steps = start(stack, batch, make_hook(folder, "trial"))
            seconds = statistics.median(take_steps(STEPS_A_TURN) for _ in range(3))
        batch = max(16, round(batch * STEP_SECONDS / seconds / 8) * 8)
    return batch


def main(folder: str) -> None:
    batch = choose_batch(folder)
    seconds: dict[str, list[float]] = {name: [] for name in VARIANTS}
    with contextlib.ExitStack() as stack:
        trainers = {
            name: start(stack, batch, make_hook(folder, name, **options))
            for name, options in VARIANTS.items()
        }
        for turn in range(ROUNDS):
            for name in list(trainers)[:: -1 if turn % 2 else 1]:
                trainers[name](1)  # Another session's values are in the caches.
                seconds[name].append(trainers[name](STEPS_A_TURN))

    def ratio(name: str) -> float:
        return statistics.median(
            a / b for a, b in zip(seconds[name], seconds["unarmed"], strict=True)
        )

    result = {
        "step_micros_without": statistics.median(seconds["unarmed"]) * 1e6,
        "armed_ratio": ratio("armed"),
        "always_on_ratio": ratio("always_on"),
        "batch": batch,
        "parameters": LAYERS * (WIDTH + 1) * WIDTH,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary)
