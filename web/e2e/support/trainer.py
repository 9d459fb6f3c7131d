"""A training loop whose tensors follow from the step, so that a test knows each of their values."""

from __future__ import annotations

import select
import sys

import numpy as np

import tensorglass

STEP_SECONDS = 0.02


def main(logdir: str, first_step: int, extra_tensors: int) -> None:
    """Trains until its input closes."""
    ramp = np.arange(24, dtype=np.float32).reshape(4, 6)
    huge = np.arange(2000 * 1500, dtype=np.float32).reshape(2000, 1500)
    broken = np.array([[np.nan, np.inf, -np.inf], [0, 1, 5]], np.float32)
    picture = np.broadcast_to(np.array([200, 100, 10], np.uint8), (20, 30, 3))
    fixed = {
        "net/huge": huge,
        "net/kernel": np.arange(3 * 3 * 2 * 4, dtype=np.float32).reshape(3, 3, 2, 4),
        "stack": np.arange(2 * 3 * 4 * 5 * 6, dtype=np.int32).reshape(2, 3, 4, 5, 6),
        "<b>broken</b>": broken,
        **{f"many/{index}": np.full(4, index) for index in range(extra_tensors)},
    }
    with tensorglass.Monitor(
        logdir, scalars_every=None, histograms_every=None, trace_at=None
    ) as monitor:
        monitor.publish("picture", lambda: picture, frame=True)
        step = first_step
        while not select.select([sys.stdin], [], [], STEP_SECONDS)[0]:
            monitor.step(step, {"net/ramp": ramp + step, **fixed})
            step += 1


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
