"""Keeps a hook's failures from reaching the training."""

from __future__ import annotations

import logging
from types import TracebackType

from tensorglass import _notices
from tensorglass._break_error import BreakError


class Guard:
    """`with guard("write histograms"):` swallows what the block raises, and warns once of it.

    An interrupt from the keyboard is no failure, and passes. So does a BreakError.
    """

    def __init__(self) -> None:
        self._failed: set[str] = set()

    def __call__(self, task: str, subject: str | None = None) -> _Attempt:
        """`task` completes "Could not ...". It is warned of once, whatever it was done to.

        So a model's hundreds of tensors, which tend to fail alike, give one warning.
        """
        return _Attempt(self, task, subject)

    def has_failed(self, task: str) -> bool:
        return task in self._failed

    def report(self, task: str, error: BaseException, subject: str | None = None) -> None:
        if isinstance(error, BreakError):
            raise error
        if task in self._failed:
            return
        self._failed.add(task)
        what = task if subject is None else f"{task} ({subject!r})"
        _notices.warn(
            f"Could not {what}: {describe_error(error)}. Training goes on, and this is "
            "said only once. For the traceback, set the logger 'tensorglass' to DEBUG."
        )
        logging.getLogger("tensorglass").debug("Could not %s", task, exc_info=error)


def describe_error(error: BaseException) -> str:
    """Its type and first line, with no full stop."""
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return f"{type(error).__name__}: {cause}"


class _Attempt:
    __slots__ = ("_guard", "_subject", "_task")

    def __init__(self, guard: Guard, task: str, subject: str | None) -> None:
        self._guard = guard
        self._subject = subject
        self._task = task

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        if not isinstance(error, Exception) or isinstance(error, BreakError):
            return False
        self._guard.report(self._task, error, self._subject)
        return True
