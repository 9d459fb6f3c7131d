"""Writes a dump for the Debug view's tests.

Usage: sample_dumps.py model|long|run0|run1 FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from captures import Capture
from tfdbg_dumps import V1Run

FILE = "/home/me/model.py"
CAPTURE = "plugins/tensorglass/captures/step-7.tgcapture"


def write_model(folder: Path) -> None:
    """An intended -Inf comes first, and the real fault is in the backward pass."""
    lines = ["x = load()", "mask = fill(-inf)", "y = sqrt(x)  # <b>planted</b>"]
    capture = Capture(7, sources={FILE: "\n".join(lines)})
    cube = np.arange(3 * 500 * 200, dtype=np.float32).reshape(3, 500, 200)
    slope = np.ones_like(cube)
    slope[2, 400, 150:153] = np.nan, np.inf, -np.inf

    def at(line: int) -> list[tuple[str, int, str]]:
        return [(FILE, line, "forward")]

    x = capture.op("<i>x</i>", "Input", cube, pass_="input", stack=at(1))
    capture.op("mask", "Fill", [0.0, -np.inf], stack=at(2))
    y = capture.op("sqrt", "Sqrt", np.sqrt(cube), x, stack=at(3))
    back = capture.op("sqrt_grad", "SqrtBackward", slope, y, pass_="backward", stack=at(3))
    capture.op("sum_grad", "Sum", np.nan, back, pass_="backward", stack=at(1))
    capture.write(folder / CAPTURE)


def write_long(folder: Path) -> None:
    capture = Capture(7)
    for number in range(3000):
        capture.op(f"op{number}", "Add", np.nan if number == 2500 else float(number))
    capture.write(folder / CAPTURE)


def write_run(folder: Path, number: int) -> None:
    run = V1Run(folder, number)
    run.graph("x Const", "log Log x")
    run.value("x", 1, np.float32([1 - 2 * number]))
    run.value("log", 2, np.float32([np.nan if number else 0]))


kind, folder = sys.argv[1], Path(sys.argv[2])
if kind.startswith("run"):
    write_run(folder, int(kind.removeprefix("run")))
else:
    {"model": write_model, "long": write_long}[kind](folder)
