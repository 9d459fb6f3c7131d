"""Records the ops of a step that TensorFlow runs eagerly."""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any, NamedTuple

import tensorflow as tf
from tensorflow.python import pywrap_tfe
from tensorflow.python.eager import backprop, imperative_grad
from tensorflow.python.framework import op_callbacks

from tensorglass._debugging.recording import Recording
from tensorglass._keras.debug.naming import Frame, OpNames, telling_frames, to_input
from tensorglass._keras.debug.step_taps import UNRECORDED, Scopes
from tensorglass._monitoring.guard import Guard

_PASSING_ON = {"ReadVariableOp", "Identity", "StopGradient"}
_BACKWARD_PASS = imperative_grad.imperative_grad.__code__


class _Forward(NamedTuple):
    name: str
    stack: list[Frame]
    # Held, so that no other op's attributes get their id.
    attributes: Any


class TensorFlowOps:
    def __init__(self, recording: Recording, guard: Guard, judges_backward: bool) -> None:
        self._recording = recording
        self._guard = guard
        self._judges_backward = judges_backward
        self._thread = threading.get_ident()
        self._names = OpNames()
        self._scopes = Scopes()
        self.scope = self._scopes.entered
        # By TensorFlow's own number for a tensor, or for a variable's handle.
        self._ids: dict[int, int] = {}
        self._forward: dict[int, _Forward] = {}
        self._differentiated: _Forward | None = None

    def add_input(self, name: str, op_type: str, value: Any, handle: Any = None) -> int:
        found = self._recording.add_input(name, op_type, _readable(value), _device(value))
        if (key := _key(value if handle is None else handle)) is not None:
            self._ids[key] = found
        return found

    def id_of(self, tensor: Any) -> int | None:
        return self._ids.get(_key(tensor) or -1)

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        hear = self._hear
        with contextlib.ExitStack() as stack:
            register = pywrap_tfe.TFE_Py_RegisterGradientFunction
            stack.callback(register, backprop._gradient_function)
            register(self._differentiate)
            op_callbacks.add_op_callback(hear)
            stack.callback(op_callbacks.remove_op_callback, hear)
            yield

    def _differentiate(self, op_type: str, attributes: Any, *arguments: Any) -> Any:
        """The tape knows its forward op by the same tuple of attributes that `_hear` was given."""
        if threading.get_ident() != self._thread:
            return backprop._gradient_function(op_type, attributes, *arguments)
        outer, self._differentiated = self._differentiated, self._forward.get(id(attributes))
        try:
            return backprop._gradient_function(op_type, attributes, *arguments)
        finally:
            self._differentiated = outer

    def _hear(
        self,
        op_type: str | bytes,
        inputs: Sequence[Any],
        attributes: Any,
        outputs: Sequence[Any],
        op_name: str | None = None,
        graph: Any = None,
    ) -> None:
        if graph is not None or UNRECORDED in self._scopes:
            return
        op_type = op_type.decode() if isinstance(op_type, bytes) else op_type
        # Measuring a tensor runs ops too.
        self._scopes.append(UNRECORDED)
        try:
            self._add(op_type, inputs, attributes, outputs or ())
        except Exception as error:
            self._guard.report("record an op", error, op_type)
        finally:
            self._scopes.pop()

    def _add(
        self, op_type: str, inputs: Sequence[Any], attributes: Any, outputs: Sequence[Any]
    ) -> None:
        if not outputs:
            # An assignment: what is read from now on is no longer the step's input.
            if inputs:
                self._ids.pop(_key(inputs[0]) or -1, None)
            return
        if op_type in _PASSING_ON and (same := self.id_of(inputs[0])) is not None:
            self._ids[outputs[0]._id] = same
            return
        if (forward := self._differentiated) is not None:
            name = self._names.make(f"{forward.name}_grad", op_type)
            stack, is_backward = forward.stack, True
        else:
            stack, is_backward = _look_at_stack()
            scopes = ["backward"] if is_backward else []
            name = self._names.make(*scopes, *self._scopes[:-1], op_type)
        self._forward[id(attributes)] = _Forward(name, stack, attributes)
        ids = self._recording.add_op(
            name,
            op_type,
            [to_input(self.id_of(value), _readable(value)) for value in inputs],
            [_readable(output) for output in outputs],
            pass_="backward" if is_backward else "forward",
            device=_device(outputs[0]),
            stack=stack,
            is_judged=op_type != "Empty" and (self._judges_backward or not is_backward),
        )
        self._ids.update(zip((output._id for output in outputs), ids))


def _look_at_stack() -> tuple[list[Frame], bool]:
    frames, is_backward = [], False
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        code = frame.f_code
        frames.append((code.co_filename, frame.f_lineno, code.co_name))
        is_backward = is_backward or code is _BACKWARD_PASS
        frame = frame.f_back
    return telling_frames(frames), is_backward


def _key(value: Any) -> int | None:
    """An op is given whatever its caller gave: a tensor, a variable, a number or a list."""
    if isinstance(value, tf.IndexedSlices):
        value = value.values
    elif not isinstance(value, tf.Tensor):
        value = getattr(value, "handle", None)
    return getattr(value, "_id", None)


def _readable(value: Any) -> Any:
    if isinstance(value, (int, float)):
        return value
    if isinstance(value, tf.Tensor) and (value.dtype.is_numeric or value.dtype.is_bool):
        return value
    return None


def _device(value: Any) -> str:
    return str(getattr(value, "device", "")).rpartition("device:")[2]
