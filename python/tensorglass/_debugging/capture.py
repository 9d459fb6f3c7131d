"""A recorded step with its results, ready to be written."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from tensorglass import _writer
from tensorglass._debugging import stacks, values
from tensorglass._debugging.kept_values import Rank
from tensorglass._debugging.recording import Input, Recording, Tensor
from tensorglass._debugging.results import Results
from tensorglass._debugging.settings import Settings
from tensorglass._monitoring.tensors import device_of


class Heading(NamedTuple):
    step: int
    label: str
    detail: str
    framework: str
    reason: str


class Capture:
    def __init__(
        self,
        heading: Heading,
        recording: Recording,
        results: Results,
        settings: Settings,
        stack: Sequence[stacks.Frame],
    ) -> None:
        """`stack` is where the results were made, if that is known."""
        self.heading = heading
        self.notes = recording.notes
        self._recording = recording
        self._settings = settings
        self._wall_time = time.time()
        self._was_lean, recording.is_lean = recording.is_lean, False
        # Results outlast the step, so a paused trainer can still give those that had no room.
        self._held: dict[int, Any] = {}
        self._devices = {op.device for op in recording.ops}
        for name in results.given:
            if (tensor := results.tensor(name)) is not None:
                self._add_result(name, "Result", tensor, stack)
        for name, number in results.scalars.items():
            if name not in results.given:
                self._add_result(name, "Scalar", number, stack)

    def _add_result(self, name: str, kind: str, tensor: Any, stack: Sequence[stacks.Frame]) -> None:
        source = self._recording.result_ids.get(name)
        (added,) = self._recording.add_op(
            name,
            kind if source is None else "Identity",
            [] if source is None else [Input(source)],
            [tensor],
            pass_="result",
            device=self._device_of(tensor),
            stack=stack,
        )
        if not self._recording.tensors[added].no_value:
            self._held[added] = tensor

    def _device_of(self, tensor: Any) -> str:
        """As the ops spell it. A second spelling would be drawn as a second device."""
        full = device_of(tensor)
        short = full.rpartition("device:")[2]
        return short if short in self._devices else full

    def name_culprit(self) -> str | None:
        """The least that can be said when there is no file to analyse."""
        if not self._recording.origins:
            return None
        op = self._recording.origins[0]
        return f"The first bad values come from {op.name} ({op.type})."

    def keep(self, patterns: Sequence[str]) -> None:
        recording = self._recording
        recording.keep = patterns
        recording.kept.demote_asked_for()
        for tensor in recording.tensors:
            if not recording.is_asked_for(tensor.name):
                continue
            if not recording.kept.promote(tensor.id, Rank.ASKED_FOR) and tensor.id in self._held:
                # Another thread may have freed it since.
                with contextlib.suppress(Exception):
                    read = values.read(self._held[tensor.id])
                    recording.kept.offer(tensor.id, read, Rank.ASKED_FOR)

    def write(self, path: str) -> None:
        recording = self._recording
        ops = [(*op[:6], [self._describe(tensor) for tensor in op.outputs]) for op in recording.ops]
        # Innermost first, so that those have room.
        files = dict.fromkeys(frame[0] for op in recording.ops for frame in reversed(op.stack))
        _writer.write_capture(
            os.fsencode(path),
            (*self.heading, self._wall_time, *self._settings.allowance),
            recording.notes,
            ops,
            list(stacks.read_sources(files).items()),
        )

    def _describe(self, tensor: Tensor) -> tuple[Any, ...]:
        kept = self._recording.kept.get(tensor.id)
        is_held = kept is None and tensor.id in self._held
        no_value = "" if kept is not None else tensor.no_value or self._why_not_kept(is_held)
        return tensor.flaws, tensor.shape, tensor.dtype, tensor.health, no_value, is_held, kept

    def _why_not_kept(self, is_held: bool) -> str:
        if self._was_lean and not is_held:
            return (
                "Always-on checking keeps only the values around the first bad op. Take a step "
                "in the debugger to record all of them."
            )
        when = "while the training is paused" if is_held else "before a step"
        return (
            f"There was no room for its values within {self._settings.capture_bytes / 2**20:g} MB. "
            f"Ask to keep it {when}, or raise capture_mb."
        )
