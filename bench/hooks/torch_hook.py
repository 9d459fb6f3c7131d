"""Prints what `tensorglass.torch.watch` costs at its defaults, as one JSON object.

Run it with the Python of an environment that has PyTorch.
"""

import json
import tempfile
import time
from typing import Any

import torch
from torch import nn
from torch.optim.optimizer import (
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
)

STEPS = 10_000
UNWATCHED_STEPS = 2_000
# Up to the traced one, steps also have hooks outside the optimizer. They count whole.
EARLY_STEPS = 3


class Training:
    def __init__(self) -> None:
        self.model = nn.Sequential(
            nn.Linear(784, 768),
            nn.ReLU(),
            nn.Linear(768, 512),
            nn.ReLU(),
            nn.Linear(512, 10),
        )
        self.optimizer = torch.optim.SGD(self.model.parameters(), lr=1e-4)
        self.inputs, self.labels = torch.randn(8, 784), torch.randint(10, (8,))

    def run(self, steps: int) -> float:
        """The seconds that it took."""
        started = time.perf_counter()
        for _ in range(steps):
            self.optimizer.zero_grad()
            loss: Any = nn.functional.cross_entropy(self.model(self.inputs), self.labels)
            loss.backward()
            self.optimizer.step()
        return time.perf_counter() - started


class Stopwatch:
    """Its methods serve as optimizer hooks, which PyTorch calls in the order of registration."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def start(self, *ignored: object) -> None:
        self.seconds -= time.perf_counter()

    def stop(self, *ignored: object) -> None:
        self.seconds += time.perf_counter()


def measure(logdir: str) -> dict[str, float]:
    training = Training()
    training.run(100)
    # Half before and half after, since a machine's speed drifts.
    unwatched = training.run(UNWATCHED_STEPS // 2)

    around_hooks, elsewhere = Stopwatch(), Stopwatch()
    register_optimizer_step_pre_hook(around_hooks.start)
    register_optimizer_step_post_hook(around_hooks.start)
    elsewhere.start()
    from tensorglass.torch import watch

    watcher = watch(training.model, logdir)
    register_optimizer_step_pre_hook(around_hooks.stop)
    register_optimizer_step_post_hook(around_hooks.stop)
    training.run(EARLY_STEPS)
    elsewhere.stop()
    around_hooks.seconds = 0
    watched = training.run(STEPS - EARLY_STEPS)
    elsewhere.start()
    watcher.close()
    elsewhere.stop()
    inside = around_hooks.seconds + elsewhere.seconds
    unwatched += training.run(UNWATCHED_STEPS // 2)

    return {
        "micros_per_step": inside / watcher.step * 1e6,
        "steps": watcher.step,
        "parameters": sum(parameter.numel() for parameter in training.model.parameters()),
        "step_micros_without": unwatched / UNWATCHED_STEPS * 1e6,
        "step_micros_with": (watched + elsewhere.seconds) / watcher.step * 1e6,
    }


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(folder)))
