"""Reads what Python's stack tells of an op."""

from __future__ import annotations

import dis
import os
import sys
from types import CodeType, FrameType

import torch

Stack = tuple[tuple[str, int, str], ...]
# Each frame's code and instruction, innermost first.
Marks = list[tuple[CodeType, int]]

_TORCH = os.path.dirname(torch.__file__)
# Our own frames, and those that only pass a call on.
_HIDDEN = (
    os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep,
    *(
        os.path.join(_TORCH, *path.split("/"))
        for path in ("_compile.py", "_dynamo/", "overrides.py", "nn/modules/module.py")
    ),
)
_APPLY = torch.autograd.Function.apply.__func__.__code__
# Beyond it lies the call of `backward`, which says nothing of any one op.
ENGINE: CodeType = torch.autograd.graph._engine_run_backward.__code__


def read_stack(below: CodeType | None = None) -> Stack:
    """Outermost first. With `below`, only what the innermost call of that code has called."""
    stack = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and (code := frame.f_code) is not below:
        if not code.co_filename.startswith(_HIDDEN):
            stack.append((code.co_filename, frame.f_lineno or 0, code.co_name))
        frame = frame.f_back
    return tuple(reversed(stack))


def mark_stack() -> Marks:
    """Several times as quick as `read_stack`, for a stack that is seldom needed."""
    marks = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        marks.append((frame.f_code, frame.f_lasti))
        frame = frame.f_back
    return marks


def to_stack(marks: Marks) -> Stack:
    return tuple(
        (code.co_filename, _line_at(code, offset), code.co_name)
        for code, offset in reversed(marks)
        if not code.co_filename.startswith(_HIDDEN)
    )


def _line_at(code: CodeType, offset: int) -> int:
    lines = [line for start, line in dis.findlinestarts(code) if start <= offset and line]
    return lines[-1] if lines else code.co_firstlineno


def is_in_custom_function() -> bool:
    """In the `forward` of a torch.autograd.Function. Unlike no_grad, it turns off both modes."""
    return not (torch._C._is_fwd_grad_enabled() or torch.is_inference_mode_enabled())


def find_custom_function() -> FrameType | None:
    """The outermost call of `Function.apply`."""
    found = None
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if frame.f_code is _APPLY:
            found = frame
        frame = frame.f_back
    return found


def is_called_by_scaler() -> bool:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_code.co_filename.startswith(_HIDDEN):
        frame = frame.f_back
    return frame is not None and frame.f_code.co_filename.endswith("grad_scaler.py")
