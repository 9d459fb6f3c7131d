"""Prints what the debugger's checks cost a healthy PyTorch step, as one JSON object.

Run it with the Python of an environment that has PyTorch.
"""

import contextlib
import json
import statistics
import tempfile
import time
from typing import Any

import torch
from torch import nn

from tensorglass.torch import watch

ROUNDS = 60
WARM_STEPS = 3
TIMED_STEPS = 8
WAYS: dict[str, dict[str, Any] | None] = {
    "bare": None,
    "armed": {"break_on": "nan"},
    "ops": {"break_on": "nan", "check": "ops"},
}


class Training:
    def __init__(self) -> None:
        layers = [nn.Linear(256, 384)]
        for _ in range(4):
            layers += [nn.LayerNorm(384), nn.ReLU(), nn.Dropout(0.1), nn.Linear(384, 384)]
        self.model = nn.Sequential(*layers, nn.ReLU(), nn.Linear(384, 10))
        self.optimizer = torch.optim.SGD(self.model.parameters(), lr=1e-4)
        self.inputs, self.labels = torch.randn(128, 256), torch.randint(10, (128,))

    def step(self) -> float:
        """The seconds that it took."""
        started = time.perf_counter()
        self.optimizer.zero_grad()
        loss: Any = nn.functional.cross_entropy(self.model(self.inputs), self.labels)
        loss.backward()
        self.optimizer.step()
        return time.perf_counter() - started


def time_step(training: Training, logdir: str, options: dict[str, Any] | None) -> float:
    """A watcher's hooks are global, so only one exists at a time."""
    with contextlib.ExitStack() as stack:
        if options is not None:
            stack.enter_context(watch(training.model, logdir, trace_at=None, **options))
        seconds = [training.step() for _ in range(WARM_STEPS + TIMED_STEPS)]
    return statistics.median(seconds[WARM_STEPS:])


def measure(logdir: str) -> dict[str, float]:
    """The ways take turns, since a machine's speed drifts."""
    training, rounds = Training(), []
    for index in range(ROUNDS):
        order = reversed(WAYS) if index % 2 else WAYS
        rounds.append({way: time_step(training, f"{logdir}/{way}", WAYS[way]) for way in order})
    return {
        "armed_ratio": statistics.median(each["armed"] / each["bare"] for each in rounds),
        "ops_ratio": statistics.median(each["ops"] / each["bare"] for each in rounds),
        "step_micros_without": statistics.median(each["bare"] for each in rounds) * 1e6,
        "parameters": sum(parameter.numel() for parameter in training.model.parameters()),
    }


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(folder)))
