"""Finds the tensors among a call's values, and tells their shapes, memory and devices."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import torch
from torch import Tensor

from tensorglass._graphs.nodes import Output

# TensorFlow's numbers for the types.
_DTYPES = {
    torch.float32: 1,
    torch.float64: 2,
    torch.int32: 3,
    torch.uint8: 4,
    torch.int16: 5,
    torch.int8: 6,
    torch.complex64: 8,
    torch.int64: 9,
    torch.bool: 10,
    torch.bfloat16: 14,
    torch.complex128: 18,
    torch.float16: 19,
}
# Also ends the search in a container that holds itself.
_DEEPEST = 6

# The size of each buffer, by its device and address.
Buffers = dict[tuple[torch.device, int], int]


def named_tensors(value: Any, name: str, depth: int = 0) -> Iterator[tuple[str, Tensor]]:
    if isinstance(value, Tensor):
        yield name, value
    elif depth < _DEEPEST:
        for key, child in _children(value):
            yield from named_tensors(child, f"{name}.{key}", depth + 1)


def tensors_in(value: Any) -> list[Tensor]:
    return [tensor for _, tensor in named_tensors(value, "")]


def _children(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, (list, tuple)):
        return zip(getattr(value, "_fields", range(len(value))), value)
    if isinstance(value, Mapping):
        return value.items()
    if dataclasses.is_dataclass(value):
        return [(f.name, getattr(value, f.name, None)) for f in dataclasses.fields(value)]
    return ()


def describe(tensor: Tensor) -> Output:
    shape = None if tensor.is_nested else [int(size) for size in tensor.shape]
    return Output(shape, _DTYPES.get(tensor.dtype, 0), tensor.numel() * tensor.element_size())


def version_of(tensor: Tensor) -> int:
    """Grows with each change in place."""
    return 0 if tensor.is_inference() else int(tensor._version)


def buffers_of(tensors: Iterable[Tensor]) -> Buffers:
    buffers: Buffers = {}
    for tensor in tensors:
        for part in (tensor._indices(), tensor._values()) if tensor.is_sparse else (tensor,):
            try:
                storage = getattr(part, "_local_tensor", part).untyped_storage()
                buffers[part.device, storage.data_ptr()] = storage.nbytes()
            except RuntimeError:
                continue  # It has none to show, as under vmap.
    return buffers


def new_bytes(after: Iterable[Tensor], before: Buffers) -> int:
    return sum(size for key, size in buffers_of(after).items() if key not in before)
