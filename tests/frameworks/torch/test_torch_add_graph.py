"""add_graph and add_onnx_graph, against PyTorch's own."""

import copy
import subprocess
import sys

import numpy as np
import onnx
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from torch.utils import tensorboard

from tensorglass import SummaryWriter
from watched import Net, batch, edges, load, nodes

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


class TwoWays(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2)])
        self.recurrent = nn.LSTM(4, 3)
        self.scale = nn.Parameter(torch.ones(1))

    def forward(self, image, sequence):
        features = self.layers[1](self.layers[0](image)) * self.scale
        return features.sum(), self.recurrent(sequence)[0]


class Named(Net):
    def forward(self, features):
        return {"logits": super().forward(features)}


def described(folder):
    """PyTorch also lists as inputs the modules that own weights, which are no nodes."""
    graph = load(folder).Graph().node
    names = {node.name for node in graph}
    return {
        node.name: (
            node.op,
            [name for name in node.input if name in names],
            node.attr["attr"].s,
            [[axis.size for axis in shape.dim] for shape in node.attr["_output_shapes"].list.shape],
        )
        for node in graph
    }


@pytest.mark.parametrize(
    ("make", "inputs", "options"),
    [
        (Net, batch(), {}),
        (TwoWays, (torch.ones(2, 1, 5, 5), torch.ones(6, 2, 4)), {}),
        (Named, batch(), {"use_strict_trace": False}),
    ],
)
def test_the_graph_is_the_one_that_pytorch_writes(tmp_path, make, inputs, options):
    model = make()
    for name, kind in {"ours": SummaryWriter, "theirs": tensorboard.SummaryWriter}.items():
        with kind(tmp_path / name) as writer:
            writer.add_graph(model, inputs, **options)
    ours, theirs = described(tmp_path / "ours"), described(tmp_path / "theirs")
    assert len(theirs) > 10
    # Of a tuple or a dict, PyTorch says that its shape is [1].
    containers = {name for name in ours if name.startswith("output/") and not ours[name][3]}
    assert ours == theirs | {name: (*theirs[name][:3], []) for name in containers}
    assert nodes(tmp_path / "ours").keys() == ours.keys()


def test_modes_and_buffers_are_left_as_they_were(tmp_path):
    class Counting(nn.Module):
        def __init__(self):
            super().__init__()
            self.calls = nn.Buffer(torch.zeros(()))
            self.latest = nn.Buffer(torch.zeros(4, 8))

        def forward(self, x):
            self.calls += 1
            self.latest = x.detach()
            return x

    model = Net(nn.Sequential(Counting(), nn.BatchNorm1d(8), nn.Dropout().eval()))
    modes, state = [part.training for part in model.modules()], copy.deepcopy(model.state_dict())
    with SummaryWriter(tmp_path) as writer:
        writer.add_graph(model, batch())
        with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
            writer.add_graph(model, torch.ones(3))
        with pytest.raises(TypeError, match="needs an example"):
            writer.add_graph(model)
    assert [part.training for part in model.modules()] == modes
    torch.testing.assert_close(model.state_dict(), state, rtol=0, atol=0)


def test_neither_tensorboard_nor_protobuf_is_needed(tmp_path):
    script = """
import sys
sys.modules["tensorboard"] = sys.modules["google.protobuf"] = None
import torch, tensorglass
tensorglass.SummaryWriter(sys.argv[1]).add_graph(torch.nn.Linear(2, 2), torch.ones(2))
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True, timeout=120)
    assert "aten::linear" in {node["op"] for node in nodes(tmp_path).values()}


def test_an_onnx_graph_has_pytorchs_ops_and_no_loose_edge(tmp_path):
    graph = helper.make_graph(
        [
            helper.make_node("Gemm", ["x:0", "w"], ["hidden"], alpha=2.0),
            helper.make_node("Split", ["hidden"], ["left", "right"], axis=1, num_outputs=2),
            helper.make_node("Clip", ["right", "", "left"], ["y"]),
        ],
        "model",
        [helper.make_tensor_value_info("x:0", TensorProto.FLOAT, ["batch", 3])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, ["batch", 2])],
        [numpy_helper.from_array(np.ones((3, 4), np.float32), "w")],
    )
    onnx.save(helper.make_model(graph), tmp_path / "model.onnx")
    with SummaryWriter(tmp_path / "ours") as writer:
        writer.add_onnx_graph(tmp_path / "model.onnx")
    with tensorboard.SummaryWriter(tmp_path / "theirs") as writer:
        writer.add_onnx_graph(str(tmp_path / "model.onnx"))

    ours, theirs = described(tmp_path / "ours"), described(tmp_path / "theirs")
    assert [ours[name][0] for name in ("hidden", "left", "y")] == [
        theirs[name][0] for name in ("hidden", "left", "y")
    ]
    assert edges(tmp_path / "ours") == {
        "x_0": [],
        "w": [],
        "hidden": ["x_0", "w"],
        "left": ["hidden"],
        "y": ["left:1", "left"],
        "output/y": ["y"],
    }
    assert (ours["x_0"][3], ours["w"][3]) == ([[-1, 3]], [[3, 4]])


@pytest.mark.parametrize("content", [b"", b"no model"])
def test_what_is_no_onnx_model_is_refused(tmp_path, content):
    (tmp_path / "model.onnx").write_bytes(content)
    with SummaryWriter(tmp_path) as writer, pytest.raises(ValueError, match="not an ONNX model"):
        writer.add_onnx_graph(tmp_path / "model.onnx")
