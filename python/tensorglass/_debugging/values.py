"""Reads and measures the tensors of any framework."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from tensorglass import _writer
from tensorglass._arrays import Array, is_torch_tensor
from tensorglass._monitoring import tensors

# As src/model/health.h has them.
NAN = 1
NEGATIVE_INFINITY = 2
POSITIVE_INFINITY = 4
BAD = NAN | NEGATIVE_INFINITY | POSITIVE_INFINITY
NOT_MEASURED = 16


class Summary(NamedTuple):
    """Stands for a tensor of which only counts were fetched."""

    shape: Sequence[int | None] | None
    dtype: str
    nan: int
    negative_infinity: int
    positive_infinity: int


class Health(NamedTuple):
    """From `negative` on, the figures are of the finite values."""

    size: int | None = None
    nan: int | None = None
    negative_infinity: int | None = None
    positive_infinity: int | None = None
    negative: int | None = None
    zero: int | None = None
    positive: int | None = None
    min: float | None = None
    max: float | None = None
    mean: float | None = None
    std: float | None = None

    @property
    def flaws(self) -> int:
        if self.nan is None:
            return NOT_MEASURED
        return (
            (NAN if self.nan else 0)
            | (NEGATIVE_INFINITY if self.negative_infinity else 0)
            | (POSITIVE_INFINITY if self.positive_infinity else 0)
        )


class Values(NamedTuple):
    """A tensor on this host. It may share the tensor's memory."""

    array: Array
    dtype: str  # The tensor's own. The array of a bfloat16 may hold its bits.

    def measure(self) -> Health:
        return Health(*_writer.measure_health(self.array, self.dtype))


def read(tensor: Any) -> Values:
    array = tensors.to_bits_or_array(tensor)
    return Values(array, tensors.name_of_type(tensor) or array.dtype.name)


def is_finite(tensor: Any) -> bool:
    """Quicker than measuring, and a tensor on an accelerator stays there."""
    if is_torch_tensor(tensor) and tensor.device.type != "cpu" and not hasattr(tensor, "to_local"):
        torch = sys.modules["torch"]
        if tensor.layout == torch.strided and tensor.element_size() > 1:
            return bool(torch.isfinite(tensor.detach()).all())
    if tensors.is_on_jax_accelerator(tensor):
        return bool(sys.modules["jax"].numpy.isfinite(tensor).all())
    return _writer.is_finite(*read(tensor))


def shape_of(tensor: Any) -> list[int] | None:
    """A size that is not known is -1."""
    shape = getattr(tensor, "shape", None)
    return None if shape is None else [-1 if size is None else int(size) for size in shape]


def name_flaws(flaws: int) -> str:
    names = {NAN: "NaN", NEGATIVE_INFINITY: "-Inf", POSITIVE_INFINITY: "+Inf"}
    return " and ".join(name for flag, name in names.items() if flaws & flag)
