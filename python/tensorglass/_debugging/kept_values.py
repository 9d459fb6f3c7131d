"""Chooses whose values a capture keeps, within its limit."""

from __future__ import annotations

import enum

from tensorglass._debugging.values import Values


class Rank(enum.IntEnum):
    ORDINARY = 0
    SMALL = 1
    ASKED_FOR = 2
    CULPRIT = 3


class KeptValues:
    """Copies of values by tensor id. A higher rank displaces the latest of a lower one."""

    def __init__(self, most_bytes: int) -> None:
        self._room = most_bytes
        self._ranks: list[dict[int, Values]] = [{} for _ in Rank]
        self._sizes = [0 for _ in Rank]

    def get(self, tensor: int) -> Values | None:
        return next((kept[tensor] for kept in self._ranks if tensor in kept), None)

    def offer(self, tensor: int, values: Values, rank: Rank) -> None:
        size = values.array.nbytes
        if self.promote(tensor, rank) or size > self._room + sum(self._sizes[:rank]):
            return
        for lower in range(rank):
            while size > self._room and self._ranks[lower]:
                freed = self._ranks[lower].popitem()[1].array.nbytes
                self._sizes[lower] -= freed
                self._room += freed
        self._ranks[rank][tensor] = Values(values.array.copy(), values.dtype)
        self._sizes[rank] += size
        self._room -= size

    def promote(self, tensor: int, rank: Rank) -> bool:
        """Returns whether it is kept."""
        for lower in range(rank):
            if tensor in self._ranks[lower]:
                self._move(tensor, lower, rank)
        return any(tensor in kept for kept in self._ranks[rank:])

    def demote_asked_for(self) -> None:
        """Makes way for what a viewer asks for next."""
        for tensor in list(self._ranks[Rank.ASKED_FOR]):
            self._move(tensor, Rank.ASKED_FOR, Rank.ORDINARY)

    def _move(self, tensor: int, source: int, target: int) -> None:
        values = self._ranks[target][tensor] = self._ranks[source].pop(tensor)
        self._sizes[source] -= values.array.nbytes
        self._sizes[target] += values.array.nbytes
