"""Writes traced steps as a GraphDef and a RunMetadata each."""

from __future__ import annotations

from collections.abc import Iterator

import torch
from torch.nn import Module

from tensorglass import _writer
from tensorglass._graphs.nodes import Execution, Node
from tensorglass._monitoring.cluster import find_worker
from tensorglass._torch import tensors
from tensorglass._torch.flow import Flow
from tensorglass._torch.ops import PARAMETER_OP, Op, Scope
from tensorglass._torch.tracer import Tracer
from tensorglass._writing.summary_writer import SummaryWriter


class GraphLog:
    """The graph is the union of all steps', and is written again only when it has grown."""

    def __init__(self) -> None:
        self._graph: dict[str, Node] = {}

    def write(self, tracer: Tracer, model: Module, writer: SummaryWriter, step: int) -> None:
        # A call that no backward pass followed was an evaluation, or failed.
        flows = [flow for flow in tracer.flows if flow.has_backward] or tracer.flows
        step_nodes = _StepNodes(tracer, flows)
        known = len(self._graph)
        for node in (*step_nodes.in_graph.values(), *_unused_parameters(model, tracer, flows)):
            self._graph.setdefault(node.name, node._replace(executions=()))
        if len(self._graph) > known:
            writer.file_writer.add_graph_def(_writer.encode_graph_def(list(self._graph.values())))
        records = [*step_nodes.in_graph.values(), *step_nodes.apart.values()]
        metadata = _writer.encode_run_metadata(records)
        writer.file_writer.add_run_metadata(metadata, f"step_{step}", step)


class _StepNodes:
    """Ops of one name, from several passes, are the executions of one node."""

    def __init__(self, tracer: Tracer, flows: list[Flow]) -> None:
        self.in_graph: dict[str, Node] = {}
        # They have statistics, and count in their scopes, but are not drawn.
        self.apart: dict[str, Node] = {}
        self._stopwatch = tracer.stopwatch
        worker = find_worker()
        job, task = (worker.role, worker.rank) if worker else ("localhost", 0)
        self._task = f"/job:{job}/replica:0/task:{task}"

        for flow in flows:
            for op in flow.ops:
                self._add(op, self.in_graph)
        for flow in tracer.replays:
            for op in flow.ops:
                if op.cost.nanos or op.backward:
                    self._add(op, self.in_graph if op.name in self.in_graph else self.apart)
        for flow in (*flows, *tracer.replays):
            for op in flow.overheads:
                self._add(op, self.apart)
        updates = Scope("optimizer")
        for op in tracer.updates:
            op.name = updates.name(op.name)
            self._add(op, self.in_graph)

    def _add(self, op: Op, nodes: dict[str, Node]) -> None:
        node = nodes.get(op.name) or Node(op.name, op.kind, op.inputs, op.outputs, op.attributes)
        if op.cost.start is not None:
            start = self._stopwatch.to_wall_micros(op.cost.start)
            micros = round(op.cost.nanos / 1000)
            execution = Execution(self._device(op.device), start, micros, op.cost.allocated_bytes)
            node = node._replace(executions=[*node.executions, execution])
        nodes[op.name] = node
        if op.backward is not None:
            self._add(op.backward, nodes)

    def _device(self, device: torch.device) -> str:
        kind = "GPU" if device.type == "cuda" else device.type.upper()
        return f"{self._task}/device:{kind}:{device.index or 0}"


def _unused_parameters(model: Module, tracer: Tracer, flows: list[Flow]) -> Iterator[Node]:
    """They show as not run, which is how a forgotten layer is found."""
    used = {name for flow in flows for name in flow.used_state}
    scope = Scope(f"{tracer.root_name}/unused")
    for name, parameter in model.named_parameters():
        if name not in used:
            is_lazy = torch.nn.parameter.is_lazy(parameter)
            outputs = [] if is_lazy else [tensors.describe(parameter)]
            yield Node(scope.name(name), PARAMETER_OP, (), outputs)
