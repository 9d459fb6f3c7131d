"""Turns any framework's tensors into NumPy arrays, without importing a framework."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Iterator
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
    return _is_a(value, "torch", "Tensor")


def is_torch_module(value: Any) -> bool:
    return _is_a(value, "torch.nn", "Module")


def is_jax_array(value: Any) -> bool:
    """One with values, so not a tracer."""
    return _is_a(value, "jax", "Array") and not _is_tracer(value)


def _is_tracer(value: Any) -> bool:
    return _is_a(value, "jax.core", "Tracer")


def _is_a(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _on_host(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return np.ma.compressed(value) if _has_masked_elements(value) else value
    if is_torch_tensor(value):
        return _from_torch(value)
    if isinstance(value, (list, tuple, deque)) and not set(map(type, value)) <= {float, int}:
        return [_on_host(element) for element in value]
    if _is_tracer(value):
        raise TypeError(
            "it is a JAX tracer, which has no value inside jit, grad or vmap; return it from the "
            "function and log it outside, or log it through jax.debug.callback"
        )
    if is_jax_array(value):
        return _from_jax(value)
    if _is_a(value, "jax.experimental.sparse", "JAXSparse"):
        return _on_host(value.todense())
    if _is_a(value, "keras", "Variable"):
        return _from_keras(value)
    if type(value).__name__ in ("KerasTensor", "SymbolicTensor"):
        raise TypeError(
            "it is a symbolic tensor, which has no value while a graph is built; return it from "
            "the tf.function or model and log the result"
        )
    if type(value).__module__.startswith("tensorflow."):
        value = _from_tensorflow(value)
    return value.numpy() if hasattr(value, "numpy") else value


def _from_jax(array: Any) -> Any:
    if array.is_deleted():
        raise ValueError(
            "the array was deleted, as a donated argument is; log what the function returned"
        )
    if array.is_fully_addressable or array.is_fully_replicated:
        return array
    # This process's shards. Gathering the whole would hang unless every process logged at once.
    shards = {str(shard.index): shard.data for shard in array.addressable_shards}
    return np.concatenate([np.ravel(np.asarray(shard)) for shard in shards.values()])


def _from_keras(variable: Any) -> Any:
    # Keras would make up a value, with the variable's initializer.
    if getattr(variable, "_value", True) is None:
        raise ValueError(
            "the Keras variable is empty, as all are during an epoch on JAX; in a callback, reach "
            "it through self.model, which fills them in"
        )
    return _on_host(variable.value)


def _from_tensorflow(value: Any) -> Any:
    tf = sys.modules["tensorflow"]
    if isinstance(value, tf.RaggedTensor):
        return _on_host(value.flat_values)
    if isinstance(value, tf.SparseTensor):
        return _on_host(tf.sparse.to_dense(tf.sparse.reorder(value)))
    if isinstance(value, tf.IndexedSlices):
        return _on_host(tf.convert_to_tensor(value))
    if isinstance(value, tf.Variable) and not tf.executing_eagerly():
        raise TypeError(
            "a variable has no value while a graph is built; log it outside the tf.function, or "
            "log what session.run gives for it"
        )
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
    # Memory that NumPy has seen can never be resized, as FSDP and some kernels go on to do.
    if type(tensor) is torch.Tensor:
        tensor = torch.from_dlpack(torch.utils.dlpack.to_dlpack(tensor))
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
        advice = "; make a list or a dict of it" if isinstance(original, Iterator) else ""
        raise TypeError(f"expected numbers, but got a {type(original).__name__}{found}{advice}")
    return array.astype(np.float32 if is_extension else np.float64)
