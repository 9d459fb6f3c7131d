"""Open a debug dump or a capture, or attach to a running job, and get its tensors as NumPy arrays.

dump = tensorglass.debug.open("logs")
dump.first_bad.inputs[0].numpy()

with tensorglass.debug.attach("logs") as job:
    job.pause()["loss"]
"""

from tensorglass._inspecting.dump import Dump, open_dump
from tensorglass._inspecting.job import Job, Worker, attach
from tensorglass._inspecting.tensor import Frame, Tensor
from tensorglass._inspecting.waiting import DebugError

open = open_dump

__all__ = ["DebugError", "Dump", "Frame", "Job", "Tensor", "Worker", "attach", "open"]
