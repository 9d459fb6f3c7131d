"""Repeats TensorFlow's stateful random ops, such as Keras 2's dropout.

Their state lies within their kernels, where it can be neither read nor set. So a replay is given
the very numbers that the step drew.
"""

from __future__ import annotations

import contextlib
import functools
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow as tf
from tensorflow.python.eager import context
from tensorflow.python.ops import control_flow_util, gen_random_ops

from tensorglass._keras.taps import replaced

_OPS = ("random_uniform", "random_uniform_int", "random_standard_normal", "truncated_normal")

# By an op's kind and its place in the step.
Drawn = dict[str, Any]

# A traced step writes to these for as long as its model lives, whichever callback it then has.
_HOLDERS: weakref.WeakKeyDictionary[Any, dict[bool, Drawn]] = weakref.WeakKeyDictionary()


class Draws:
    def __init__(self, model: Any, is_training: bool) -> None:
        self._holders = _HOLDERS.setdefault(model, {}).setdefault(is_training, {})
        self._eager: Drawn = {}

    @contextlib.contextmanager
    def noted(self) -> Iterator[None]:
        """Around the step. As it is traced, this has it leave each draw in a variable."""
        self._eager = {}
        with _intercepted(self._note):
            yield

    def latest(self) -> Drawn:
        return {
            **{key: holder.read_value() for key, holder in self._holders.items()},
            **self._eager,
        }

    def _note(self, key: str, shape: Any, draw: Callable[[], Any]) -> Any:
        values = draw()
        if tf.executing_eagerly():
            self._eager[key] = values
        elif _can_hold(values.graph):
            if key not in self._holders:
                with tf.init_scope():
                    empty, any_shape = tf.zeros([0], values.dtype), tf.TensorShape(None)
                    self._holders[key] = tf.Variable(empty, trainable=False, shape=any_shape)
            if self._holders[key].dtype == values.dtype:
                self._holders[key].assign(values, read_value=False)
        return values


@contextlib.contextmanager
def draws_repeated(drawn: Drawn) -> Iterator[list[str]]:
    """Lists the draws that had to be made anew."""
    anew: list[str] = []

    def repeat(key: str, shape: Any, draw: Callable[[], Any]) -> Any:
        wanted = tf.get_static_value(shape)
        if key in drawn and wanted is not None and drawn[key].shape.as_list() == list(wanted):
            return drawn[key]
        anew.append(key)
        return draw()

    with contextlib.ExitStack() as stack:
        # Each eager op takes its seed from this, once a global seed is set.
        if (seeds := getattr(context.context(), "_rng", None)) is not None:
            stack.callback(seeds.setstate, seeds.getstate())
        stack.enter_context(_intercepted(repeat))
        yield anew


@contextlib.contextmanager
def _intercepted(handle: Callable[[str, Any, Callable[[], Any]], Any]) -> Iterator[None]:
    thread = threading.get_ident()
    # By graph, as a step's first call traces it twice.
    counts: dict[Any, int] = {}

    def intercept(op: Any, shape: Any, *arguments: Any, **keywords: Any) -> Any:
        draw = functools.partial(op, shape, *arguments, **keywords)
        # The other threads are those of tf.data.
        if threading.get_ident() != thread:
            return draw()
        place = op, None if tf.executing_eagerly() else tf.compat.v1.get_default_graph()
        counts[place] = counts.get(place, 0) + 1
        return handle(f"{op.__name__}/{counts[place]}", shape, draw)

    with contextlib.ExitStack() as stack:
        for name in _OPS:
            tap = functools.partial(intercept, getattr(gen_random_ops, name))
            stack.enter_context(replaced(gen_random_ops, name, tap))
        yield


def _can_hold(graph: Any) -> bool:
    """XLA needs to know a variable's shape, and in a loop each draw would overwrite the last."""
    is_nested = getattr(graph, "is_control_flow_graph", False)
    return not (is_nested or control_flow_util.GraphOrParentsInXlaContext(graph))
