"""Checking and replaying change nothing about a training."""

import contextlib
import gc
import random
import weakref

import pytest
import torch
from torch import nn

from faults import (
    Encoded,
    assert_culprit,
    assert_nothing_is_left,
    assert_same_bits,
    bad_slope,
    break_of,
)
from tensorglass.torch import watch
from test_torch_harmless import CountingCompiler, Mixed
from watched import Net, batch, sgd, train


class Restless(nn.Module):
    """Changes all that a forward pass can."""

    def __init__(self):
        super().__init__()
        self.mixed = Mixed()
        self.register_buffer("level", torch.ones(()))
        self.tally = torch.zeros(())
        self.calls = 0
        self.generator = torch.Generator().manual_seed(2)

    def forward(self, x):
        self.calls += 1
        self.tally += 1
        self.level.mul_(1.1)
        noise = torch.rand((), generator=self.generator) + random.random()
        return self.mixed(x.mul_(self.level) + noise)


def final_state(logdir, faulty_step=None, **options):
    torch.manual_seed(1)
    random.seed(1)
    model, gradients = Restless(), []
    optimizer = torch.optim.AdamW(model.parameters())
    with watch(model, logdir, **options) if options else contextlib.nullcontext():
        for step in range(1, 6):
            optimizer.zero_grad()
            out = nn.functional.dropout(model.train()(torch.randn(3, 5, 8)))
            (bad_slope(out) if step == faulty_step else out).square().mean().backward()
            gradients += [w.grad.clone() for w in model.parameters() if w.grad is not None]
            if step != faulty_step:
                optimizer.step()
            with torch.no_grad():
                gradients.append(model.eval()(torch.randn(3, 5, 8)))
    assert_nothing_is_left(model)
    randomness = [torch.get_rng_state(), model.generator.get_state(), random.random()]
    return [model.state_dict(), gradients, randomness, model.tally, model.calls]


@pytest.mark.parametrize("check", ["results", "ops"])
def test_checking_leaves_the_results_the_same_to_the_bit(tmp_path, check, notices):
    assert_same_bits(final_state(tmp_path, break_on="nan", check=check), final_state(None))
    assert not notices()


@pytest.mark.parametrize("check", ["results", "ops"])
def test_so_does_a_break(tmp_path, check, notices):
    broken = final_state(tmp_path, 3, break_on="nan", on_break="continue", check=check)
    assert_same_bits(broken, final_state(None, 3))
    (message,) = notices()
    assert "backward/SqrtBackward0/div" in message
    assert [path.name for path in tmp_path.rglob("*.tgcapture")] == ["step-3.tgcapture"]


def test_a_replay_sees_the_buffers_and_attributes_that_the_step_saw(tmp_path):
    class Countdown(nn.Linear):
        def __init__(self):
            super().__init__(8, 2)
            self.register_buffer("left", torch.tensor(3.0))
            self.calls = 0

        def forward(self, x):
            self.calls += 1
            self.left -= 1
            return super().forward(x) / (self.left.clone() + (self.calls != 3))  # planted

    model = Countdown()
    with watch(model, tmp_path, break_on="nan"):
        error = break_of(lambda: train(model, sgd(model)))
    assert_culprit(error.first_bad, "div", "forward")
    assert (model.left, model.calls) == (0, 3)


def test_an_armed_model_is_compiled_once(tmp_path, notices):
    compiler, model = CountingCompiler(), Net()
    compiled = compiler.compile(model)
    with watch(compiled, tmp_path, break_on="nan", trace_at=None) as watcher:
        train(compiled, sgd(model), 4)
    assert (watcher.step, compiler.graphs) == (4, 1)
    assert not notices()


def test_the_users_own_modes_may_span_the_debuggers(tmp_path, notices):
    model = Net()
    optimizer = sgd(model)
    with watch(model, tmp_path, break_on="nan", check="ops"):
        for _ in range(2):
            with torch.device("cpu"), torch.overrides.BaseTorchFunctionMode():
                loss = model(batch()).sum()
            torch.set_default_device("cpu")
            loss = loss + model(batch()).sum()
            torch.set_default_device(None)
            loss.backward()
            optimizer.step()
    assert_nothing_is_left(model)
    assert not notices()


@pytest.mark.parametrize("check", ["results", "ops"])
def test_batches_and_the_model_are_freed(tmp_path, check):
    model = Encoded()
    optimizer, batches = sgd(model), []
    watch(model, tmp_path, break_on="nan", check=check, trace_at=None)
    for _ in range(3):
        batches.append(weakref.ref(inputs := batch()))
        model(inputs).sum().backward()
    assert batches[0]() is None
    optimizer.step()
    found = weakref.ref(model)
    del model
    gc.collect()
    assert found() is None
    assert_nothing_is_left(Net())
