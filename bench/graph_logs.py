"""Writes the logs of two large graphs, each with a traced step."""

import random
from dataclasses import dataclass
from pathlib import Path

from tensorboard.compat.proto.config_pb2 import RunMetadata
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.types_pb2 import DT_FLOAT
from tensorboard.summary.writer.record_writer import RecordWriter

DEVICES = 4
BLOCKS_A_STAGE = 32
ACTIVATION_SHAPE = (32, 128, 512)
START_SECONDS = 1_700_000_000


class TracedGraph:
    """A graph and one step's statistics, built together."""

    def __init__(self) -> None:
        self.graph = GraphDef()
        # Where the nodes added next are placed.
        self.device = 0
        self._trace = RunMetadata()
        for index in range(DEVICES):
            name = f"/job:localhost/replica:0/task:0/device:GPU:{index}"
            self._trace.step_stats.dev_stats.add(device=name)
        self._clock = START_SECONDS * 1_000_000
        self._random = random.Random(0)

    def add(self, name: str, op: str, *inputs: str, runs: bool = True) -> str:
        node = self.graph.node.add(name=name, op=op, input=inputs, device=f"/gpu:{self.device}")
        node.attr["T"].type = DT_FLOAT
        shape = node.attr["_output_shapes"].list.shape.add()
        for size in ACTIVATION_SHAPE:
            shape.dim.add(size=size)
        if runs:
            self._record(name, f"{name} = {op}({', '.join(inputs)})")
        return name

    def _record(self, name: str, label: str) -> None:
        micros = self._random.randint(2, 400)
        record = self._trace.step_stats.dev_stats[self.device].node_stats.add(
            node_name=name,
            all_start_micros=self._clock,
            all_end_rel_micros=micros,
            timeline_label=label,
        )
        record.memory.add(allocator_name="bfc", total_bytes=self._random.randint(1, 4096) * 1024)
        self._clock += micros

    def write(self, logdir: Path) -> None:
        traced = Event(wall_time=START_SECONDS, step=1)
        traced.tagged_run_metadata.tag = "step_1"
        traced.tagged_run_metadata.run_metadata = self._trace.SerializeToString()
        events = [
            Event(wall_time=START_SECONDS, file_version="brain.Event:2"),
            Event(wall_time=START_SECONDS, graph_def=self.graph.SerializeToString()),
            traced,
        ]
        logdir.mkdir(parents=True, exist_ok=True)
        with (logdir / "events.out.tfevents.1.bench").open("wb") as file:
            writer = RecordWriter(file)
            for event in events:
                writer.write(event.SerializeToString())


@dataclass(frozen=True)
class ForwardOp:
    name: str
    op: str
    inputs: tuple[str, ...]
    device: int


class Transformer:
    """Stages of equal blocks, with the gradients, optimiser, initialisers and saver of training."""

    def __init__(self, blocks: int) -> None:
        self.traced = TracedGraph()
        self._forward: list[ForwardOp] = []
        # The device of each.
        self._variables: dict[str, int] = {}
        flow = self.traced.add("input/tokens", "IteratorGetNext")
        flow = self._op("embedding/lookup", "GatherV2", flow, self._variable("embedding/table"))
        for index in range(blocks):
            self.traced.device = index * DEVICES // blocks
            stage, block = divmod(index, BLOCKS_A_STAGE)
            flow = self._block(f"stage_{stage}/block_{block}", flow)
        self._op("loss/mean", "Mean", self._dense("logits", flow))
        self._train()
        self._save()

    def _op(self, name: str, op: str, *inputs: str) -> str:
        self._forward.append(ForwardOp(name, op, inputs, self.traced.device))
        return self.traced.add(name, op, *inputs)

    def _variable(self, name: str) -> str:
        add = self.traced.add
        shape = add(f"{name}/Initializer/shape", "Const", runs=False)
        value = add(f"{name}/Initializer/uniform", "RandomUniform", shape, runs=False)
        self._variables[add(name, "VariableV2")] = self.traced.device
        add(f"{name}/Assign", "Assign", name, value, runs=False)
        return add(f"{name}/read", "Identity", name)

    def _dense(self, scope: str, flow: str) -> str:
        flow = self._op(f"{scope}/MatMul", "MatMul", flow, self._variable(f"{scope}/kernel"))
        return self._op(f"{scope}/BiasAdd", "BiasAdd", flow, self._variable(f"{scope}/bias"))

    def _block(self, scope: str, flow: str) -> str:
        query, key, value = (
            self._dense(f"{scope}/attention/{name}", flow) for name in ("query", "key", "value")
        )
        scores = self._op(f"{scope}/attention/scores", "BatchMatMulV2", query, key)
        weights = self._op(f"{scope}/attention/Softmax", "Softmax", scores)
        context = self._op(f"{scope}/attention/context", "BatchMatMulV2", weights, value)
        flow = self._op(f"{scope}/add", "AddV2", flow, context)
        hidden = self._op(f"{scope}/mlp/Relu", "Relu", self._dense(f"{scope}/mlp/up", flow))
        return self._op(f"{scope}/add_1", "AddV2", flow, self._dense(f"{scope}/mlp/down", hidden))

    def _train(self) -> None:
        add = self.traced.add
        rate = add("GradientDescent/learning_rate", "Const")
        gradients = {self._forward[-1].name: [add("gradients/Fill", "Fill")]}
        updates = []
        for forward in reversed(self._forward):
            self.traced.device = forward.device
            scope = f"gradients/{forward.name}_grad"
            incoming = add(f"{scope}/AddN", "AddN", *gradients[forward.name])
            for index, name in enumerate(forward.inputs):
                gradient = add(f"{scope}/input_{index}", forward.op, incoming, name)
                gradients.setdefault(name, []).append(gradient)
                if name.endswith("/read"):
                    variable = name.removesuffix("/read")
                    update = f"GradientDescent/update_{variable}/ApplyGradientDescent"
                    updates.append(add(update, "ApplyGradientDescent", variable, rate, gradient))
        add("GradientDescent", "NoOp", *(f"^{update}" for update in updates))

    def _save(self) -> None:
        add = self.traced.add
        add("init", "NoOp", *(f"^{name}/Assign" for name in self._variables), runs=False)
        prefix = add("save/Const", "Const", runs=False)
        add("save/SaveV2", "SaveV2", prefix, *self._variables, runs=False)
        restored = add("save/RestoreV2", "RestoreV2", prefix, runs=False)
        for index, (name, device) in enumerate(self._variables.items()):
            self.traced.device = device
            add(f"save/Assign_{index}", "Assign", name, f"{restored}:{index}", runs=False)


def transformer(least_nodes: int) -> TracedGraph:
    one, two = (len(Transformer(blocks).traced.graph.node) for blocks in (1, 2))
    return Transformer(blocks=least_nodes // (two - one) + 1).traced


def chain(nodes: int) -> TracedGraph:
    """All in one scope. The ops alternate, so that no run of them is a series of equals."""
    traced = TracedGraph()
    flow = traced.add("input", "Const")
    for index in range(1, nodes):
        op = ("Tanh", "Neg", "Exp")[index % 3]
        flow = traced.add(f"{op}_{index // 3}", op, flow)
    return traced
