"""Keeps a training that breaks again and again from filling the disk."""

from __future__ import annotations

from collections.abc import Collection

from tensorglass._debugging.saving import remove
from tensorglass._debugging.settings import Condition, Settings

MOST_UNATTENDED = 3
_MOST_KEPT = 10


class Trips:
    """With on_break="continue", a condition trips only as it begins to hold, and only a few times.

    Otherwise somebody has chosen to go on each time. The first captures stay, and the latest.
    """

    def __init__(self, settings: Settings) -> None:
        self.conditions = settings.conditions
        # Those that have held since they tripped.
        self.spent: Collection[Condition] = ()
        self._is_unattended = settings.on_break == "continue"
        self._count = 0
        self._latest: str | None = None

    def choose(self, holding: list[Condition]) -> Condition | None:
        """Once for each step that is checked. Returns the condition that trips."""
        fresh = next((each for each in holding if each not in self.spent), None)
        if self._is_unattended:
            self.spent = holding
        return fresh

    def count(self, capture: str | None) -> None:
        self._count += 1
        if self._is_unattended and self._count >= MOST_UNATTENDED:
            self.conditions = ()
        if self._count > _MOST_KEPT and capture is not None:
            if self._latest is not None:
                remove(self._latest)
            self._latest = capture
