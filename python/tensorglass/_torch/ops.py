"""The ops of a traced step, and their names."""

from __future__ import annotations

import re
import time
from collections import Counter
from dataclasses import dataclass, field

import torch

from tensorglass._graphs.nodes import Output
from tensorglass._torch.stopwatch import Cost

PARAMETER_OP = "torch::Parameter"
BUFFER_OP = "torch::Buffer"


@dataclass(eq=False)
class Op:
    """Holds no tensor and no function of autograd's, so that a trace keeps no memory alive."""

    name: str
    kind: str
    device: torch.device
    inputs: list[str] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    attributes: list[tuple[str, str]] = field(default_factory=list)
    cost: Cost = field(default_factory=Cost)
    # The work of the backward pass that this op gave rise to.
    backward: Op | None = None


def instant() -> Cost:
    """The cost of what is only there, such as an input."""
    return Cost(start=time.perf_counter_ns())


class Scope:
    """Hands out names. The same calls in the same order get the same names, in any pass."""

    def __init__(self, path: str, module_name: str = "") -> None:
        self.path = path
        # As in `named_modules`.
        self.module_name = module_name
        self._uses: Counter[str] = Counter()

    def name(self, label: str) -> str:
        label = _to_label(label)
        serial = self._uses[label]
        self._uses[label] += 1
        # A label that the user numbered may be the one that a serial would make.
        return self.name(f"{label}_{serial}") if serial else f"{self.path}/{label}"

    def relative(self, qualified_name: str) -> str:
        prefix = f"{self.module_name}." if self.module_name else ""
        return qualified_name.removeprefix(prefix)

    def enter(self, class_name: str, module_name: str) -> Scope:
        return Scope(self.name(f"{class_name}[{self.relative(module_name)}]"), module_name)


def _to_label(text: str) -> str:
    """Without what has a meaning in a node's name or in a list of inputs, such as / and :."""
    return re.sub(r"[^\w.\[\]-]", "_", text)
