"""What a step that runs in Python may change, and depend on, besides its variables."""

from __future__ import annotations

import random
from typing import Any

import numpy as np


class PythonState:
    """The global random generators, and the numbers that the user's layers hold, such as counts."""

    def __init__(self, model: Any) -> None:
        layers = model._flatten_layers()
        self._own = [vars(one) for one in layers if not type(one).__module__.startswith("keras.")]

    def read(self) -> Any:
        numbers = [
            {name: value for name, value in attributes.items() if type(value) in (int, float)}
            for attributes in self._own
        ]
        return random.getstate(), np.random.get_state(), numbers

    def write(self, state: Any) -> None:
        random.setstate(state[0])
        np.random.set_state(state[1])
        for attributes, numbers in zip(self._own, state[2]):
            attributes.update(numbers)
