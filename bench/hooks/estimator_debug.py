"""How much slower a healthy step of about 10 ms is under the Estimator hook's debugger.

Sessions of one model take short turns, so that the machine's changes of pace fall on all alike.
There are several of each kind, since two of the same kind can differ by a few percent.
"""

import contextlib
import json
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
STEPS_A_TURN = 4
WARMING_STEPS = 10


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

    take_steps(WARMING_STEPS)
    return take_steps


def make_hook(folder: str, **options: Any) -> Hook:
    quiet: dict[str, Any] = {"histograms_every": None, "trace_at": None}
    return Hook(folder, **quiet, **options)


def choose_batch(folder: str) -> int:
    """The size at which a step takes about STEP_SECONDS on this machine."""
    batch = 128
    for _ in range(3):
        with contextlib.ExitStack() as stack:
            take_steps = start(stack, batch, make_hook(folder))
            seconds = statistics.median(take_steps(STEPS_A_TURN) for _ in range(7))
        batch = max(16, round(batch * STEP_SECONDS / seconds / 8) * 8)
    return batch


def compare(
    folder: str, batch: int, pairs: int, rounds: int, **options: Any
) -> tuple[float, float]:
    """The seconds of an unarmed step, and how many times as long one takes with these options."""
    without, ratios = [], []
    with contextlib.ExitStack() as stack:

        def start_one(**own: Any) -> Callable[[int], float]:
            return start(stack, batch, make_hook(tempfile.mkdtemp(dir=folder), **own))

        trainers = [(start_one(), start_one(**options)) for _ in range(pairs)]
        for turn in range(rounds):
            for unarmed, armed in trainers:
                seconds = {}
                for take_steps in (armed, unarmed) if turn % 2 else (unarmed, armed):
                    take_steps(1)  # Another session's values are in the caches.
                    seconds[take_steps] = take_steps(STEPS_A_TURN)
                without.append(seconds[unarmed])
                ratios.append(seconds[armed] / seconds[unarmed])
    return statistics.median(without), statistics.median(ratios)


def main(folder: str) -> None:
    batch = choose_batch(folder)
    seconds, armed_ratio = compare(folder, batch, pairs=3, rounds=60, break_on="nan")
    _, ops_ratio = compare(folder, batch, pairs=1, rounds=10, break_on="nan", check="ops")
    result = {
        "step_micros_without": seconds * 1e6,
        "armed_ratio": armed_ratio,
        "ops_ratio": ops_ratio,
        "batch": batch,
        "parameters": LAYERS * (WIDTH + 1) * WIDTH,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary)
