"""Gets activations and gradients, which a compiled step keeps to itself, by running them again."""

from __future__ import annotations

import abc
from collections.abc import Hashable
from typing import Any, NamedTuple

from tensorglass._keras.catalogue import Catalogue

# Past this many shapes, compiling is no longer a cost that is paid once.
_MOST_FREE_COMPILATIONS = 8


class Results(NamedTuple):
    # By the layer's name, then by the output's.
    activations: dict[str, dict[str, Any]]
    gradients: dict[str, Any]


class SecondPass(abc.ABC):
    """A forward and backward pass on the batch and the weights that a step is about to use."""

    def __init__(self, model: Any, catalogue: Catalogue) -> None:
        self._model = model
        self._catalogue = catalogue
        self._compiled: set[Hashable] = set()

    @abc.abstractmethod
    def catch(self, arguments: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
        """Gives the pass's inputs, or None, and arguments that give the step the same batches.

        What this raises comes from the user's data, and the step would have raised it.
        """

    @abc.abstractmethod
    def run(self, inputs: Any, with_gradients: bool) -> Results:
        """Changes nothing that the training depends on."""

    @abc.abstractmethod
    def shapes(self, inputs: Any) -> Hashable: ...

    def will_compile(self, inputs: Any, with_gradients: bool) -> bool:
        """Counted against the frame rate, one compilation would stop the picture for minutes."""
        key = self.shapes(inputs), with_gradients
        if key in self._compiled or len(self._compiled) == _MOST_FREE_COMPILATIONS:
            return False
        self._compiled.add(key)
        return True
