"""A graph's nodes, in the form that `_writer.encode_graph_def` and `encode_run_metadata` take."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

# PyTorch's op for a model's inputs and outputs.
IO_OP = "IO Node"


class Output(NamedTuple):
    # None if the rank is unknown. An unknown size is -1.
    shape: Sequence[int] | None
    # TensorFlow's number for the type, or 0.
    dtype: int = 0
    size_bytes: int = 0


class Execution(NamedTuple):
    device: str
    start_micros: int
    micros: int
    allocated_bytes: int


class Node(NamedTuple):
    name: str
    op: str
    inputs: Sequence[str] = ()
    outputs: Sequence[Output] = ()
    attributes: Sequence[tuple[str, str]] = ()
    executions: Sequence[Execution] = ()


def name_output(node: str, slot: int) -> str:
    return f"{node}:{slot}" if slot else node
