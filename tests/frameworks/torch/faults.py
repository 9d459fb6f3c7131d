"""Models with planted faults, and what a break must say of them."""

import linecache

import pytest
import torch
from torch import nn

from tensorglass import BreakError
from watched import assert_nothing_is_hooked


class Planted(nn.Module):
    """Applies `fault` when it is switched on."""

    def __init__(self, fault):
        super().__init__()
        self.fault = fault
        self.is_on = False

    def forward(self, x):
        return self.fault(x) if self.is_on else x.tanh()


class Encoded(nn.Module):
    def __init__(self, fault=None):
        super().__init__()
        self.planted = Planted(fault)
        self.body = nn.Sequential(
            nn.Linear(8, 8), nn.BatchNorm1d(8), nn.ReLU(inplace=True), nn.Dropout(0.5)
        )
        self.head = nn.Linear(8, 2)

    def forward(self, x):
        return self.head(self.planted(self.body(x)))


def bad_log(x):
    return torch.log(x - 100)  # planted


def bad_slope(x):
    return torch.sqrt(x * 0)  # planted


def break_of(action):
    with pytest.raises(BreakError) as caught:
        action()
    return caught.value


def assert_culprit(first_bad, node, pass_):
    assert first_bad is not None
    assert (first_bad["node"], first_bad["pass"]) == (node, pass_)
    source = first_bad["source"]
    assert source["text"].endswith("# planted")
    assert linecache.getline(source["file"], source["line"]).strip() == source["text"].strip()


def assert_nothing_is_left(model):
    assert_nothing_is_hooked(model)
    assert not torch._C._len_torch_dispatch_stack()


def assert_same_bits(one, other):
    torch.testing.assert_close(one, other, rtol=0, atol=0, equal_nan=True)
