"""Puts a step's check off while the next step is queued, so that JAX's device never waits."""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Callable
from typing import Any

from tensorglass._keras.taps import replaced


class LateCheck:
    """During an epoch the model is empty, and whoever looks at it first has Keras fill it.

    A check that is still owed is made just then. So no callback sees weights that are unchecked.
    """

    def __init__(self, model: Any) -> None:
        self._model = model
        self._sync_name = "state_sync" if hasattr(model, "state_sync") else "jax_state_sync"
        self._owed: Callable[[], bool] | None = None
        self._stand_in = contextlib.ExitStack()

    def owe(self, check: Callable[[], bool]) -> None:
        self._owed = check
        sync = getattr(self._model, self._sync_name)
        thread, handled = threading.get_ident(), sys.exc_info()[1]

        def sync_when_checked() -> Any:
            # A `fit` that is failing fills the model too, and must not be held up.
            if threading.get_ident() == thread and sys.exc_info()[1] is handled:
                self.make()
            elif threading.get_ident() == thread:
                self.drop()
            return sync()

        self._stand_in.enter_context(replaced(self._model, self._sync_name, sync_when_checked))

    def make(self) -> bool:
        """Returns what the check does, or False if none is owed."""
        check = self._owed
        self.drop()
        return check is not None and check()

    def drop(self) -> None:
        self._owed = None
        self._stand_in.close()
