"""Saves a capture of a model whose mask is -Inf on purpose, and whose loss takes the log of zero.

Usage: masked_model.py RUN_FOLDER STEP
"""

import sys
from math import inf, nan
from pathlib import Path

from captures import Capture

run, step = Path(sys.argv[1]), int(sys.argv[2])
capture = Capture(step)
x = capture.op("x", "Input", [1.0, 2.0], pass_="input")
mask = capture.op("attention/mask", "Fill", [0.0, -inf], "shape:0")
scores = capture.op("attention/add", "Add", [1.0, -inf], x, mask)
chances = capture.op("attention/softmax", "Softmax", [1.0, 0.0], scores)
logs = capture.op("loss/log", "Log", [0.0, -inf], chances)
loss = capture.op("loss/dot", "Dot", nan, logs, x)
gradient = capture.op("loss/LogBackward", "LogBackward", [nan, nan], loss, pass_="backward")
capture.op("loss/AddBackward", "AddBackward", [nan, nan], gradient, pass_="backward")
capture.write(run / f"plugins/tensorglass/captures/step-{step}.tgcapture")
