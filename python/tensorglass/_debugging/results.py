"""What a step hands back, fetched only as far as it is needed."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any, Optional

from tensorglass._arrays import to_number
from tensorglass._monitoring.guard import Guard
from tensorglass._monitoring.tensors import is_function, is_scalar

Fetch = Optional[Callable[[], Mapping[str, Any]]]


class Results:
    """Nothing here raises: what cannot be read is warned of, and left out."""

    def __init__(self, tensors: Fetch, scalars: Fetch, guard: Guard) -> None:
        self._fetch_tensors = tensors
        self._fetch_scalars = scalars
        self._guard = guard
        self._called: dict[str, Any] = {}

    @functools.cached_property
    def given(self) -> Mapping[str, Any]:
        """Tensors by name, or functions that give them."""
        with self._guard("read the step's results"):
            return self._fetch_tensors() if self._fetch_tensors else {}
        return {}

    def tensor(self, name: str) -> Any:
        """None if there is none."""
        value = self.given[name]
        if not is_function(value):
            return value
        if name not in self._called:
            self._called[name] = None
            with self._guard("read a result of the step", name):
                self._called[name] = value()
        return self._called[name]

    @functools.cached_property
    def scalars(self) -> dict[str, float]:
        numbers = {}
        with self._guard("read the step's scalars"):
            for name, value in (self._fetch_scalars() if self._fetch_scalars else {}).items():
                with self._guard("check a scalar", name):
                    if (number := value() if is_function(value) else value) is not None:
                        numbers[name] = to_number(number)
        return numbers

    def curves(self, is_own_loop: bool) -> dict[str, float]:
        """The scalars to log. In a Monitor's own loop, a tensor with no axes is one."""
        numbers = {}
        for name, tensor in self.given.items() if is_own_loop else ():
            with self._guard("check a scalar", name):
                if is_scalar(tensor):
                    numbers[name] = to_number(tensor)
        return {**numbers, **self.scalars}
