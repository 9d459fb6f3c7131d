"""Seconds a call for our SummaryWriter and for PyTorch's, on the same calls, with the flush."""

import json
import tempfile
import time
from collections.abc import Callable
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter as TorchWriter

import tensorglass

SCALARS = 50_000
HISTOGRAMS = 10
TAGS = ["train/loss", "train/accuracy", "train/learning_rate", "norms/gradients"]


def time_calls(kind: Any, count: int, log: Callable[[Any], None]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        with kind(folder) as writer:
            start = time.perf_counter()
            log(writer)
            writer.flush()
            seconds = time.perf_counter() - start
        logs = tensorglass.read(folder)
        written = sum(len(logs.scalars(".", tag)) for tag in logs.tags(kind="scalars"))
        written += sum(len(logs.histograms(".", tag)) for tag in logs.tags(kind="histograms"))
    if written != count:
        raise SystemExit(f"{kind.__module__} wrote {written} values of {count}")
    return seconds / count


def main() -> None:
    points = [(TAGS[i % len(TAGS)], 1 / (1 + i), i // len(TAGS)) for i in range(SCALARS)]
    weights = torch.randn(4_000_000)

    def log_scalars(writer: Any) -> None:
        for tag, value, step in points:
            writer.add_scalar(tag, value, step)

    def log_histograms(writer: Any) -> None:
        for step in range(HISTOGRAMS):
            writer.add_histogram("weights", weights, step)

    results = {}
    for side, kind in [("our", tensorglass.SummaryWriter), ("their", TorchWriter)]:
        results[f"{side}_scalar"] = time_calls(kind, SCALARS, log_scalars)
        results[f"{side}_histogram"] = time_calls(kind, HISTOGRAMS, log_histograms)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
