"""A training loop to debug, whose tensors follow from the step. It ends when its input closes.

Usage: faulty_trainer.py RUN_FOLDER FAULTY_STEP MONITOR_OPTIONS_AS_JSON
"""

import json
import select
import sys

import numpy as np

import tensorglass

STEP_SECONDS = 0.02

logdir, faulty_step, options = sys.argv[1], int(sys.argv[2]), json.loads(sys.argv[3])
ramp = np.arange(24, dtype=np.float32).reshape(4, 6)
with tensorglass.Monitor(logdir, histograms_every=None, trace_at=None, **options) as monitor:
    step = 0
    while not select.select([sys.stdin], [], [], STEP_SECONDS)[0]:
        gradient = np.ones(5, np.float32)
        gradient[3] = np.nan if step == faulty_step else 0
        # It comes and goes, so that the others' ids differ from step to step.
        tensors = {"odd": np.zeros(2)} if step % 2 else {}
        tensors["weights/ramp"] = ramp + step
        tensors["gradients/ramp"] = gradient
        tensors["table"] = np.full((400, 1000), step, np.float32)
        tensors["other_table"] = np.full((400, 1000), -step, np.float32)
        monitor.step(step, tensors, scalars={"count": step})
        step += 1
