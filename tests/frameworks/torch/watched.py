"""Trains small models, and reads back what watching them wrote."""

import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch import nn

from program import parse_json, run


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(8, 8)
        self.act = nn.ReLU(inplace=True)

    def forward(self, x):
        return x + self.act(self.fc(x))


class Net(nn.Module):
    def __init__(self, middle=None):
        super().__init__()
        self.first = Block()
        self.middle = nn.Tanh() if middle is None else middle
        self.head = nn.Linear(8, 2)

    def forward(self, features):
        return self.head(self.middle(self.first(features)))


def batch():
    return torch.randn(4, 8)


def sgd(model, **settings):
    return torch.optim.SGD(model.parameters(), lr=0.01, **settings)


def train(model, optimizer, steps=3, call=lambda model: model(batch())):
    for _ in range(steps):
        optimizer.zero_grad()
        call(model).square().mean().backward()
        optimizer.step()


def load(folder):
    """Through TensorBoard's own loader."""
    return EventAccumulator(str(folder), size_guidance={"histograms": 0}).Reload()


def curve(folder, tag):
    return {event.step: event.value for event in load(folder).Scalars(tag)}


def edges(folder):
    return {node.name: list(node.input) for node in load(folder).Graph().node}


def nodes(folder, *arguments):
    """As `tensorglass graph` reports them."""
    result = run("graph", folder, "--json", *arguments)
    assert result.returncode == 0, result.stderr
    return {node["name"]: node for node in parse_json(result.stdout)["nodes"]}


def costliest(folder, *arguments):
    return max(nodes(folder, *arguments).values(), key=lambda node: node["micros"] or 0)


def records(folder, tag="step_3"):
    devices = load(folder).RunMetadata(tag).step_stats.dev_stats
    return [record for device in devices for record in device.node_stats]


def assert_nothing_is_hooked(model):
    assert not torch.nn.modules.module._has_any_global_hook()
    assert not torch.overrides._get_current_function_mode_stack()
    assert not any(part._forward_hooks or part._forward_pre_hooks for part in model.modules())
