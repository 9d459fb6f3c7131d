"""A NumPy loop for bench/live.py. Usage: live_trainer.py LOGDIR TENSORS ROWS COLUMNS

It trains until its standard input closes, then prints for each step the wall time at which its
values were ready, and the seconds that it then spent in Monitor.step.
"""

import json
import select
import sys
import time

import numpy as np

import tensorglass


def main(logdir: str, count: int, rows: int, columns: int) -> None:
    random = np.random.default_rng(0)
    weights = {f"w{i}": random.standard_normal((rows, columns), np.float32) for i in range(count)}
    batch = random.standard_normal(400_000)
    steps: list[tuple[float, float]] = []
    with tensorglass.Monitor(logdir, scalars_every=None, histograms_every=None) as monitor:
        while not select.select([sys.stdin], [], [], 0)[0]:
            # Some milliseconds of work on one core, and a change in every tensor.
            signal = np.sin(batch + len(steps))
            for weight in weights.values():
                weight[len(steps) % rows] += signal[:columns]
            ready, start = time.time(), time.perf_counter()
            monitor.step(len(steps), tensors={"weights": weights})
            steps.append((ready, time.perf_counter() - start))
    print(json.dumps(steps))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:5]))
