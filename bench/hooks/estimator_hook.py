"""Microseconds a step inside the Estimator hook, at its defaults, with its set-up and its close."""

import json
import os
import tempfile
import time
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

import tensorglass
from tensorglass.estimator import Hook

STEPS = 10_000
WIDTH = 500
LAYERS = 4
METHODS = ("begin", "after_create_session", "before_run", "after_run", "end", "close")


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0

    def timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = time.perf_counter()
            result = function(*arguments)
            self.seconds += time.perf_counter() - start
            return result

        return call


def input_fn() -> Any:
    return tf.data.Dataset.from_tensors(tf.random.normal([1, WIDTH], seed=0)).repeat()


def model_fn(features: Any, mode: str) -> Any:
    values = features
    for layer in range(LAYERS):
        kernel = tf.get_variable(f"kernel_{layer}", [WIDTH, WIDTH])
        bias = tf.get_variable(f"bias_{layer}", [WIDTH])
        values = tf.tanh(tf.matmul(values, kernel) + bias)
    loss = tf.reduce_mean(tf.square(values - features))
    tf.summary.scalar("largest", tf.reduce_max(values))
    train = tf.train.GradientDescentOptimizer(0.01).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train)


def train(model_dir: str, steps: int, hooks: list[Any]) -> float:
    """Microseconds a step."""
    start = time.perf_counter()
    tf.estimator.Estimator(model_fn, model_dir).train(input_fn, steps=steps, hooks=hooks)
    return (time.perf_counter() - start) / steps * 1e6


def main(folder: str) -> None:
    train(os.path.join(folder, "warm-up"), 10, [])
    without = train(os.path.join(folder, "without"), STEPS, [])

    # In a folder of its own the hook has the most to do: it saves the summaries too.
    logdir, model_dir = os.path.join(folder, "logs"), os.path.join(folder, "with")
    stopwatch = Stopwatch()
    hook = stopwatch.timed(Hook)(logdir)
    for name in METHODS:
        setattr(hook, name, stopwatch.timed(getattr(hook, name)))
    with_hook = train(model_dir, STEPS, [hook])
    hook.close()

    logs = tensorglass.read(logdir)
    weights = [logs.histograms(".", tag) for tag in logs.tags(kind="histograms")]
    counts = {len(logs.scalars(".", "loss")), *map(len, weights)}
    is_traced = os.path.exists(os.path.join(logdir, "timeline-3.json"))
    if counts != {STEPS // 100 + 1, STEPS // 1000 + 1} or not is_traced:
        raise SystemExit("The hook did not log all that it should have")
    result = {
        "micros_per_step": stopwatch.seconds / STEPS * 1e6,
        "steps": STEPS,
        "parameters": int(sum(histograms[0].count.sum() for histograms in weights)),
        "step_micros_without": without,
        "step_micros_with": with_hook,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary)
