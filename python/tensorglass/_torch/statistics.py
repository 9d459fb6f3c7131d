"""Takes the norms and histograms of one step."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator

import torch
from torch import Tensor
from torch.nn import Module

from tensorglass._monitoring import tensors as measure
from tensorglass._monitoring.guard import Guard
from tensorglass._monitoring.monitor import Monitor
from tensorglass._monitoring.step_log import Due
from tensorglass._torch.models import plain_name

_TASK = "log a tensor"


class StepStatistics:
    """Norms stay on their devices until `write`, so that a step waits for each device once."""

    def __init__(self, monitor: Monitor, guard: Guard, step: int, due: Due) -> None:
        self._monitor = monitor
        self._guard = guard
        self._step = step
        self._due = due
        self._norms: dict[str, Tensor | float] = {}
        self._added: set[str] = set()

    def add_weights(self, model: Module, ids: Container[int] | None = None) -> None:
        for name, parameter in _parameters(model, ids):
            with self._guard(_TASK, name):
                self._add(f"weights/{name}", parameter.detach())

    def add_gradients(self, model: Module, ids: Container[int], scale: Tensor | None) -> None:
        """`scale` is GradScaler's, where it leaves the unscaling to a fused optimizer."""
        for name, parameter in _parameters(model, ids):
            with self._guard(_TASK, name):
                if parameter.grad is None:
                    continue
                gradient = parameter.grad.detach()
                if scale is not None:
                    gradient = gradient / scale.to(gradient.device)
                self._add(f"gradients/{name}", gradient)

    def _add(self, tag: str, tensor: Tensor) -> None:
        if tag in self._added:
            return
        self._added.add(tag)
        values = _stored_values(tensor)
        if values.numel() == 0 or values.is_meta:
            return
        if self._due.scalars:
            self._norms[tag] = measure.norm_of(values) if values.is_cpu else norm_on_device(values)
        if self._due.histograms:
            self._monitor.writer.add_histogram(tag, measure.to_magnitudes(values), self._step)

    def write_without_totals(self) -> None:
        """For a part of the model, whose norms would make a false total."""
        with self._guard("log the norms"):
            if norms := {f"norms/{tag}": norm for tag, norm in fetch(self._norms).items()}:
                self._monitor.writer.log(norms, self._step)

    def write(self) -> None:
        with self._guard("log the norms"):
            scalars = measure.norm_scalars(fetch(self._norms))
            self._monitor.record(self._step, self._due, scalars=scalars)


class MissedGradients:
    """An optimizer that runs only now and then may miss every due step, so it catches up."""

    def __init__(self) -> None:
        self._due = Due(False, False)
        # For each field of Due, the updates seen since it was last due. None if it never was.
        self._seen: list[set[frozenset[int]] | None] = [None, None]

    def begin_step(self, due: Due) -> None:
        self._due = due
        if due.scalars or due.histograms:
            self._seen = [set() if is_due else seen for is_due, seen in zip(due, self._seen)]

    def take(self, parameter_ids: frozenset[int]) -> Due | None:
        """What this update has missed, beyond what its step logs anyway."""
        missed = [False, False]
        for field, seen in enumerate(self._seen):
            if seen is not None and parameter_ids not in seen:
                seen.add(parameter_ids)
                missed[field] = not self._due[field]
        return Due(*missed) if True in missed else None


def _parameters(model: Module, ids: Container[int] | None) -> Iterator[tuple[str, Tensor]]:
    for name, parameter in model.named_parameters():
        if (ids is None or id(parameter) in ids) and not torch.nn.parameter.is_lazy(parameter):
            yield plain_name(name), parameter


def _stored_values(tensor: Tensor) -> Tensor:
    """Of a distributed tensor, this rank's shard; of a sparse one, the entries that it has."""
    if hasattr(tensor, "to_local"):
        tensor = tensor.to_local()
    if tensor.is_sparse:
        return tensor.coalesce().values()
    return tensor if tensor.layout == torch.strided else tensor.values()


def norm_on_device(values: Tensor) -> Tensor:
    """Sums in float32 at least. Squares of half-precision numbers overflow and round badly."""
    if values.is_complex():
        values = values.abs()
    if values.dtype not in (torch.float16, torch.bfloat16, torch.float32, torch.float64):
        values = values.float()
    dtype = torch.promote_types(values.dtype, torch.float32)
    norm: Tensor = torch.linalg.vector_norm(values, dtype=dtype)
    return norm


def fetch(norms: dict[str, Tensor | float]) -> dict[str, float]:
    """Copies each device's norms to the host together."""
    numbers = {tag: math.nan if isinstance(n, Tensor) else n for tag, n in norms.items()}
    by_device: dict[torch.device, dict[str, Tensor]] = {}
    for tag, norm in norms.items():
        if isinstance(norm, Tensor):
            by_device.setdefault(norm.device, {})[tag] = norm
    for group in by_device.values():
        numbers.update(zip(group, torch.stack(list(group.values())).tolist()))
    return numbers
