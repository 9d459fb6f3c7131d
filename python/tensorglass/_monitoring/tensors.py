"""Names the leaves of nested tensors, and measures them."""

from __future__ import annotations

import dataclasses
import math
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tensorglass import _writer
from tensorglass._arrays import Array, is_jax_array, is_torch_module, is_torch_tensor, to_array


def flatten(tree: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of dicts, lists, dataclasses and JAX's other trees, by their paths.

    Skips None, and JAX's random keys, which a training state often holds.
    """
    if tree is None or (is_jax_array(tree) and tree.dtype.name.startswith("key<")):
        return
    children = _children(tree)
    if children is None:
        yield name, tree
        return
    for key, child in children:
        yield from flatten(child, f"{name}/{key}" if name else str(key))


def _children(tree: Any) -> list[tuple[Any, Any]] | None:
    if hasattr(tree, "shape") or isinstance(tree, (float, int, str)):
        return None
    if isinstance(tree, Mapping):
        return list(tree.items())
    if is_torch_module(tree):  # As a leaf it would be taken for a function, and called.
        return [(name.replace(".", "/"), tensor) for name, tensor in tree.named_parameters()]
    if isinstance(tree, (list, tuple)):
        if hasattr(tree, "_fields"):
            return list(zip(tree._fields, tree))
        return None if tree and isinstance(tree[0], (float, int)) else list(enumerate(tree))
    if (children := _jax_children(tree)) is not None:
        return children
    if dataclasses.is_dataclass(tree):
        return [(field.name, getattr(tree, field.name)) for field in dataclasses.fields(tree)]
    return None


def _jax_children(tree: Any) -> list[tuple[Any, Any]] | None:
    jax = sys.modules.get("jax")
    if jax is None:
        return None
    leaves, _ = jax.tree_util.tree_flatten_with_path(tree)
    if len(leaves) == 1 and leaves[0][1] is tree:
        return None
    # A model's tree also holds functions and settings, which are not for logging.
    return [
        ("/".join(map(_jax_key_name, path)), leaf)
        for path, leaf in leaves
        if hasattr(leaf, "shape")
    ]


def _jax_key_name(key: Any) -> str:
    names = (getattr(key, field) for field in ("key", "name", "idx") if hasattr(key, field))
    return str(next(names, key))


def is_function(value: Any) -> bool:
    return callable(value) and not hasattr(value, "shape") and not is_torch_module(value)


def is_scalar(tensor: Any) -> bool:
    return isinstance(tensor, (float, int)) or len(getattr(tensor, "shape", [0])) == 0


def is_empty(tensor: Any) -> bool:
    return 0 in tuple(getattr(tensor, "shape", ()))


def to_magnitudes(tensor: Any) -> Array:
    """The values on this host; of complex numbers, their magnitudes."""
    array = to_array(tensor)
    return np.abs(array) if array.dtype.kind == "c" else array


def name_of_type(tensor: Any) -> str:
    dtype = getattr(tensor, "dtype", "")
    return str(getattr(dtype, "name", dtype)).removeprefix("torch.")


def to_bits_or_array(tensor: Any) -> Array:
    """bfloat16 as its bits where that is simple, which leaves widening to the background thread."""
    is_bfloat16 = name_of_type(tensor) == "bfloat16"
    if is_bfloat16 and isinstance(tensor, np.ndarray):
        tensor = tensor.view(np.int16)
    elif is_bfloat16 and is_torch_tensor(tensor) and not hasattr(tensor, "to_local"):
        torch = sys.modules["torch"]
        if tensor.layout == torch.strided:
            tensor = tensor.detach().view(torch.int16)
    return to_magnitudes(tensor)


def device_of(tensor: Any) -> str:
    """Empty if it does not say."""
    device = getattr(tensor, "device", "")
    return "" if callable(device) else str(device)


def norm_of(tensor: Any) -> float:
    """The Euclidean norm. A tensor on an accelerator stays there."""
    if is_torch_tensor(tensor) and tensor.device.type != "cpu" and not hasattr(tensor, "to_local"):
        return float(tensor.detach().abs().float().norm())
    if is_on_jax_accelerator(tensor):
        numpy = sys.modules["jax"].numpy
        return math.sqrt(numpy.sum(numpy.square(numpy.abs(tensor).astype("float32"))))
    return _writer.norm(to_magnitudes(tensor))


def is_on_jax_accelerator(tensor: Any) -> bool:
    if not is_jax_array(tensor) or tensor.is_deleted() or not tensor.is_fully_addressable:
        return False
    return any(device.platform != "cpu" for device in tensor.devices())


def norm_scalars(norms: Mapping[str, float]) -> dict[str, float]:
    """Tags for tensors' norms, and for the norm of each top-level group, such as "weights"."""
    groups: dict[str, list[float]] = {}
    for name, norm in norms.items():
        if "/" in name:
            groups.setdefault(name.split("/")[0], []).append(norm)
    totals = {group: math.hypot(*members) for group, members in groups.items()}
    return {f"norms/{name}": norm for name, norm in {**totals, **norms}.items()}
