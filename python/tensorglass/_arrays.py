"""Turns any framework's tensors into NumPy arrays, without importing a framework."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_PLAIN_TYPES = "?bBhHiIlLqQefdFD"


def to_array(value: Any) -> Array:
    """A C-contiguous array of a type that C++ reads. It shares the value's memory where it can."""
    array = np.asarray(_on_host(value))
    dtype = array.dtype
    if dtype.char not in _PLAIN_TYPES or dtype.type.__module__ != "numpy":
        array = _widen(array, value)
    elif not dtype.isnative:
        array = array.astype(dtype.newbyteorder("="))
    return array if array.flags.c_contiguous else array.copy(order="C")


def to_real_array(value: Any) -> Array:
    array = to_array(value)
    if array.dtype.kind == "c":
        raise TypeError("the numbers are complex; take their magnitude or real part")
    return array


def to_number(value: Any) -> float:
    if isinstance(value, (float, int)):
        return float(value)
    if is_torch_tensor(value) and value.numel() == 1 and not value.is_complex():
        return float(value.item())
    array = to_real_array(value)
    if array.size != 1:
        raise ValueError(
            f"expected one number, but the shape is {list(array.shape)}; "
            "take a mean, or log a histogram"
        )
    return float(array.item())


def is_torch_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def _on_host(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.compressed() if _has_masked_elements(value) else value
    if is_torch_tensor(value):
        return _from_torch(value)
    if isinstance(value, (list, tuple)) and value and not isinstance(value[0], (float, int)):
        return [_on_host(element) for element in value]
    if hasattr(value, "numpy"):
        return value.numpy()
    return value


def _has_masked_elements(array: Array) -> bool:
    return type(array) is not np.ndarray and bool(np.any(getattr(array, "mask", False)))


def _from_torch(tensor: Any) -> Any:
    torch = sys.modules["torch"]
    tensor = tensor.detach()
    if hasattr(tensor, "to_local"):
        # This rank's shard. Gathering the whole would hang unless every rank logged at once.
        tensor = tensor.to_local()
    if tensor.is_quantized:
        tensor = tensor.dequantize()
    if tensor.layout != torch.strided:
        tensor = tensor.to_dense()
    tensor = tensor.cpu().resolve_conj().resolve_neg()
    if tensor.is_floating_point() and tensor.dtype not in (torch.half, torch.float, torch.double):
        tensor = tensor.float()
    return tensor.numpy()


def _widen(array: Array, original: Any) -> Array:
    """For bfloat16, float8, int4, long doubles, and objects that are numbers, such as Decimal."""
    dtype = array.dtype
    is_extension = dtype.type.__module__ != "numpy"
    if dtype.kind == "O":
        is_numbers = all(hasattr(element, "__float__") for element in array.flat)
    else:
        is_numbers = is_extension or dtype.kind == "f"
    if not is_numbers:
        found = f" of {dtype}" if array.ndim else ""
        raise TypeError(f"expected numbers, but got a {type(original).__name__}{found}")
    return array.astype(np.float32 if is_extension else np.float64)
