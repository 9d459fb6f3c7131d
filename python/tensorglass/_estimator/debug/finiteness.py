"""Cheap signs that a step's results are finite.

A sign is a scalar that is not finite if any value of its tensor is not. The reverse need not hold:
a sign that merely overflows holds a step for nothing, and the values themselves then decide.
"""

from __future__ import annotations

from typing import Any

from tensorglass._estimator.framework import tf

# Below this, reading the product costs less than the ops that would avoid it.
_SMALLEST_PRODUCT_TO_BOUND = 1 << 15


def sign_of(tensor: Any) -> Any:
    with tf.device(tensor.device):
        sign = _sign_of_product(tensor) if _is_large_product(tensor) else _sum(tensor)
        return tf.cast(sign, tf.float32)


def _sum(tensor: Any) -> Any:
    if tensor.dtype.is_complex:
        tensor = tf.abs(tensor)
    wide = tensor if tensor.dtype.size >= tf.float32.size else tf.cast(tensor, tf.float32)
    return wide if wide.shape.ndims == 0 else tf.reduce_sum(wide)


def _maker_of(tensor: Any) -> Any:
    while tensor.op.type == "Identity":
        tensor = tensor.op.inputs[0]
    return tensor.op


def _is_large_product(tensor: Any) -> bool:
    op = _maker_of(tensor)
    is_wide = tensor.dtype in (tf.float32, tf.float64)
    is_large = (tensor.shape.num_elements() or 0) >= _SMALLEST_PRODUCT_TO_BOUND
    return op.type == "MatMul" and op.device == tensor.device and is_wide and is_large


def _sign_of_product(product: Any) -> Any:
    """A dense layer's gradient is often far larger than its two factors, which have a batch's rows.

    No value of the product is above half the sum of their squares, so that will do as its sign.
    """
    factors = list(_maker_of(product).inputs)
    size = product.shape.num_elements()
    sizes = [factor.shape.num_elements() for factor in factors]
    if None not in sizes:
        return _squares(factors) if sum(sizes) < size else _sum(product)
    are_smaller = tf.add_n([tf.size(factor, out_type=tf.int64) for factor in factors]) < size
    by_factors = _squares([tf.raw_ops.Switch(data=one, pred=are_smaller)[1] for one in factors])
    by_product = _sum(tf.raw_ops.Switch(data=product, pred=are_smaller)[0])
    return tf.raw_ops.Merge(inputs=[by_factors, by_product])[0]


def _squares(factors: list[Any]) -> Any:
    # Each loss is half of its squares. The other half leaves room for the product's rounding.
    return tf.add_n([tf.nn.l2_loss(factor) for factor in factors] * 2)
