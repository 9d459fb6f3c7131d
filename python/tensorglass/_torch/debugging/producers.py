"""Knows which recorded op made a tensor's values, however they were viewed or changed since."""

from __future__ import annotations

import weakref
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

# A long loop may fill one tensor piece by piece.
_MOST_WRITERS = 64


@dataclass
class Memory:
    """One storage. Autograd hands out new tensors for old values, so no tensor's id would do."""

    # For each way of viewing it, the recorded tensor that has its present values.
    views: dict[Any, int] = field(default_factory=dict)
    # The recorded tensors whose values may still be in it.
    writers: list[int] = field(default_factory=list)
    # A recorded op made it.
    is_new: bool = False
    # Parts of it may never have been written.
    has_garbage: bool = False
    # The collective op that last filled it.
    received_by: str | None = None

    def write(self, tensor: Tensor, recorded: int) -> None:
        earlier = [] if is_whole(tensor) else self.writers[-_MOST_WRITERS:]
        self.writers = [*earlier, recorded]
        self.views = {view_of(tensor): recorded}
        self.received_by = None

    def receive(self, op_type: str) -> None:
        self.views, self.has_garbage, self.received_by = {}, False, op_type


class Producers:
    """It keeps no tensor alive."""

    def __init__(self) -> None:
        # By the owner's id. An entry counts only while that owner lives.
        self._memories: dict[int, tuple[weakref.ref[object], Memory]] = {}

    def memory_of(self, tensor: Tensor) -> Memory:
        owner = owner_of(tensor)
        entry = self._memories.get(id(owner))
        if entry is None or entry[0]() is not owner:
            entry = self._memories[id(owner)] = weakref.ref(owner), Memory()
        return entry[1]

    def find(self, tensor: Tensor) -> int | None:
        return self.memory_of(tensor).views.get(view_of(tensor))


def owner_of(tensor: Tensor) -> object:
    """What lives as long as its values do."""
    if _is_plain(tensor):
        return tensor.untyped_storage()
    return tensor._values().untyped_storage() if tensor.is_sparse else tensor


def view_of(tensor: Tensor) -> Any:
    if not _is_plain(tensor):
        return None
    return tensor.storage_offset(), tensor.shape, tensor.stride(), tensor.dtype


def is_whole(tensor: Tensor) -> bool:
    if not _is_plain(tensor):
        return True
    return bool(tensor.numel() * tensor.element_size() >= tensor.untyped_storage().nbytes())


def values_of(tensor: Tensor) -> Tensor | None:
    """As a dense tensor: a shard, or the entries of a sparse or nested one. None if it has none."""
    tensor = getattr(tensor, "_local_tensor", tensor)
    if tensor.is_meta or tensor._is_zerotensor():
        return None
    if tensor.is_sparse:
        return tensor.detach()._values()
    if tensor.is_nested and tensor.layout == torch.strided:
        return torch.cat([part.flatten() for part in tensor.detach().unbind()])
    if tensor.is_mkldnn:
        return tensor.detach().to_dense()
    if tensor.is_nested or tensor.layout != torch.strided:
        return tensor.detach().values()
    return tensor.dequantize() if tensor.is_quantized else tensor


def _is_plain(tensor: Tensor) -> bool:
    return tensor.layout is torch.strided and not tensor.is_nested
