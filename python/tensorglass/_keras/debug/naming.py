"""Names a step's ops and data, and finds the lines that matter in a stack."""

from __future__ import annotations

import functools
import os
import sys
from collections import Counter
from collections.abc import Iterable
from typing import Any

import keras
import numpy as np

from tensorglass._arrays import to_array
from tensorglass._debugging.recording import Input
from tensorglass._monitoring.tensors import flatten

Frame = tuple[str, int, str]

_MACHINERY = ("tensorglass", "tensorflow", "jax", "torch")
# Of Keras's own frames, only those that say what a built-in layer or loss computes are of use.
_TELLING_FOLDERS = {"layers", "losses", "losses.py", "activations", "activations.py"}


class OpNames:
    """Numbers repeated names as TensorFlow does, so that each can be asked for."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def make(self, *parts: str) -> str:
        name = "/".join(parts)
        count = self._counts[name]
        self._counts[name] += 1
        return f"{name}_{count}" if count else name


def named_data(batch: Any) -> dict[str, Any]:
    names = ("x", "y", "sample_weight")
    if isinstance(batch, (tuple, list)) and len(batch) <= len(names):
        batch = dict(zip(names, batch))
    elif not isinstance(batch, (tuple, list)):
        batch = {"x": batch}
    return {name: leaf for name, leaf in flatten(batch, "batch") if hasattr(leaf, "shape")}


def to_input(found: int | None, value: Any) -> Input:
    """A bad constant, such as a mask's -Inf, has no layer or line. The op that takes it has."""
    if found is None and value is not None and not np.isfinite(to_array(value)).all():
        return Input(None, name="constant that is not finite")
    return Input(found, value, "constant")


def telling_frames(innermost_first: Iterable[Frame]) -> list[Frame]:
    return [frame for frame in innermost_first if _is_telling(frame[0])][::-1]


def is_machinery(file: str) -> bool:
    return any(_within(package, file) for package in (*_MACHINERY, "keras"))


@functools.cache
def _is_telling(file: str) -> bool:
    if parts := _within(keras.__name__, file):
        return not _TELLING_FOLDERS.isdisjoint(parts) and parts[-1] != "layer.py"
    return not is_machinery(file) and os.path.basename(file) != "contextlib.py"


def _within(package: str, file: str) -> list[str]:
    """The file's path within the package, or nothing."""
    home = getattr(sys.modules.get(package), "__file__", None)
    if home is None:
        return []
    folder = os.path.dirname(home) + os.sep
    return file.removeprefix(folder).split(os.sep) if file.startswith(folder) else []
