"""Real trainers to debug, each in a process of its own. Run as a script, this is one."""

import contextlib
import json
import subprocess
import sys
import time

import numpy as np

WIDE = 100_000
# Leaves room in a capture for the ballast or the wide tensor, but not for both.
TIGHT_MB = 0.5


def train(logs, bad_step=None, steps=10**9, **options):
    from tensorglass import Monitor

    with Monitor(logs, scalars_every=None, histograms_every=None, **options) as monitor:
        for step in range(steps):
            time.sleep(0.005)  # Stands for the work of a step.
            tensors = {
                "loss": np.float32(np.nan if step == bad_step else step),
                "weights": np.arange(6, dtype="float32").reshape(2, 3) + step,
                "ballast": np.zeros(WIDE, "float32"),
                "wide": np.full(WIDE, step, "float32"),
            }
            monitor.step(step, tensors=tensors)


@contextlib.contextmanager
def trainer(logs, **options):
    process = subprocess.Popen([sys.executable, __file__, logs, json.dumps(options)])
    try:
        yield process
    finally:
        process.kill()
        process.wait()


if __name__ == "__main__":
    train(sys.argv[1], **json.loads(sys.argv[2]))
