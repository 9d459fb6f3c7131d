"""What a step hands back: its loss, gradients and weights, or an evaluation's outputs."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import torch
from torch import Tensor
from torch.nn import Module, Parameter

from tensorglass._torch import models
from tensorglass._torch.debugging import nests
from tensorglass._torch.debugging.producers import values_of

_SUMMABLE = (torch.float32, torch.float64, torch.bfloat16)
# Copying so few values costs less than a call of their own.
_SMALL = 8192


def weights_of(model: Module) -> dict[str, Tensor]:
    return {
        models.plain_name(name): weight
        for name, weight in model.named_parameters()
        if not torch.nn.parameter.is_lazy(weight)
    }


def training_results(model: Module, losses: list[Tensor]) -> dict[str, Tensor]:
    weights = weights_of(model)
    return {
        **_numbered("loss", losses),
        **{f"gradients/{name}": w.grad for name, w in weights.items() if w.grad is not None},
        **{f"weights/{name}": weight for name, weight in weights.items()},
    }


def evaluation_results(outputs: Any) -> dict[str, Tensor]:
    return _numbered("activations/output", nests.tensors_in(outputs))


def _numbered(name: str, tensors: list[Tensor]) -> dict[str, Tensor]:
    return {f"{name}_{index}" if index else name: tensor for index, tensor in enumerate(tensors)}


def are_finite(tensors: Collection[Tensor]) -> bool:
    """One pass over the values, and one wait for each device."""
    total, small, others = 0.0, [], []
    for tensor in tensors:
        if not is_summable(tensor):
            others.append(tensor)
        elif tensor.ndim == 1 and tensor.numel() < _SMALL:
            small.append(tensor)
        else:
            total += tensor.sum().item()
    if small:
        total += torch.cat(small).sum().item()
    for group in _by_device(others).values() if others else ():
        total += torch.stack(torch._foreach_norm(group)).sum().item()
    # Finite values may add up to more than their type can hold.
    return math.isfinite(total) or all(
        values.isfinite().all() for group in _by_device(tensors).values() for values in group
    )


def is_summable(tensor: Tensor) -> bool:
    """On the CPU nothing is fused or waited for, and no reduction is as fast as a sum."""
    return (
        type(tensor) in (Tensor, Parameter)
        and tensor.is_cpu
        and tensor.dtype in _SUMMABLE
        and tensor.layout is torch.strided
        and not tensor.is_nested
    )


def are_below_infinity(tensors: Iterable[Tensor]) -> bool:
    """For a model's outputs, where -inf is the usual mark of a choice that is ruled out."""
    return all(
        torch.stack([(t.abs() if t.is_complex() else t).max() for t in group]).max() < math.inf
        for group in _by_device(tensors).values()
    )


def _by_device(tensors: Iterable[Tensor]) -> dict[torch.device, list[Tensor]]:
    groups = defaultdict(list)
    for tensor in tensors:
        values = values_of(tensor)
        if values is not None and values.numel() and _can_be_bad(values.dtype):
            groups[values.device].append(values.float() if values.itemsize == 1 else values)
    return groups


def _can_be_bad(dtype: torch.dtype) -> bool:
    return bool(dtype.is_floating_point or dtype.is_complex)
