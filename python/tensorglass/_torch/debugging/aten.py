"""Tells what kind of op one of PyTorch's own is."""

from __future__ import annotations

import functools
import re
from typing import Any, NamedTuple

_COLLECTIVES = ("c10d", "_c10d_functional", "c10d_functional", "_dtensor", "fsdp", "symm_mem")
_UNSEEN = re.compile(r"_local_scalar_dense|is_\w+|record_stream|sym_\w+|_record_function\w+")
_LEAVES_GARBAGE = re.compile(r"(new_)?empty\w*|resize_\w*")
_WRITES_A_PART = re.compile(r"_?(index|scatter|masked|put|fill_diagonal)\w*")
# Their other outputs are notes for the backward pass, where padding and -inf are normal.
_HAS_SCRATCH = re.compile(
    r"_(scaled_dot_product|flash|efficient|cudnn)_\w*attention(_for_cpu|_forward)?|_ctc_loss"
)
# They leave what they were given as it was, or their values mean nothing.
_BOOKKEEPING = ("detach", "detach_", "alias", "set_")
_SELECTING = ("t", "transpose", "permute", "view", "_unsafe_view", "expand", "slice", "select")


class Kind(NamedTuple):
    label: str
    type: str
    # The position and the name of each argument that it changes.
    written: tuple[tuple[int, str], ...]
    argument_names: tuple[str, ...]
    is_seen: bool
    is_collective: bool
    is_view: bool
    # A view with no value that its input lacks.
    only_selects: bool
    leaves_garbage: bool
    writes_a_part: bool
    has_scratch: bool


@functools.cache
def kind_of(op: Any) -> Kind:
    schema = op._schema
    name = schema.name.partition("::")[2]
    arguments = schema.arguments
    return Kind(
        label=name.lstrip("_"),
        type=schema.name,
        written=tuple(
            (index, argument.name)
            for index, argument in enumerate(arguments)
            if argument.alias_info and argument.alias_info.is_write
        ),
        argument_names=tuple(argument.name for argument in arguments),
        is_seen=op.namespace != "prim" and name not in _BOOKKEEPING and not _UNSEEN.fullmatch(name),
        is_collective=op.namespace in _COLLECTIVES,
        is_view=bool(op.is_view) or name == "_unsafe_view",
        only_selects=name in _SELECTING and schema.overload_name != "dtype",
        leaves_garbage=bool(_LEAVES_GARBAGE.fullmatch(name)),
        writes_a_part=bool(_WRITES_A_PART.fullmatch(name)),
        has_scratch=bool(_HAS_SCRATCH.fullmatch(name)),
    )
