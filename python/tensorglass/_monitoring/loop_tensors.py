"""Publishes the tensors that a loop hands to `Monitor.step`."""

from __future__ import annotations

import time
from typing import Any

from tensorglass._monitoring import tensors as measure
from tensorglass._monitoring.guard import Guard
from tensorglass._monitoring.live import Frame, Live, Source

# By the first part of a tensor's name.
_SOURCES: dict[str, Source] = {
    "activations": "activations",
    "frames": "frames",
    "gradients": "gradients",
    "grads": "gradients",
    "parameters": "variables",
    "params": "variables",
    "variables": "variables",
    "weights": "variables",
}
_RELIST_SECONDS = 1.0


class LoopTensors:
    """Walking a large tree is slow, so the catalogue is brought up to date only now and then."""

    def __init__(self, live: Live, guard: Guard) -> None:
        self._live = live
        self._guard = guard
        self._next_listing = 0.0

    def step(self, step: int, tensors: Any) -> None:
        if tensors is not None and (now := time.monotonic()) >= self._next_listing:
            if not measure.is_function(tensors):
                self.declare(self._leaves(tensors))
            # However large the tree, this takes at most a thousandth of the time.
            self._next_listing = now + max(_RELIST_SECONDS, 1000 * (time.monotonic() - now))
        if (frame := self._live.begin_frame(step)) is not None:
            self._fill(frame, tensors)

    def declare(self, leaves: dict[str, Any]) -> None:
        for name, leaf in leaves.items():
            if not measure.is_scalar(leaf):
                self._live.declare_value(name, _SOURCES.get(name.partition("/")[0], "arrays"), leaf)

    def _fill(self, frame: Frame, tensors: Any) -> None:
        with frame.timed():
            leaves = self._leaves(tensors) if frame.wanted else {}
            for name in frame.wanted:
                if name in leaves:
                    frame.put(name, leaves[name])
        frame.end()

    def _leaves(self, tensors: Any) -> dict[str, Any]:
        leaves: dict[str, Any] = {}
        with self._guard("read the tensors"):
            tree = tensors() if measure.is_function(tensors) else tensors
            leaves.update((name or "tensors", leaf) for name, leaf in measure.flatten(tree))
        return leaves
