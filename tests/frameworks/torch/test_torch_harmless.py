"""Watching changes nothing about the model or its training."""

import contextlib
import copy
import io
import warnings

import pytest
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

from tensorglass.torch import watch
from watched import Net, assert_nothing_is_hooked, batch, curve, load, nodes, sgd, train


class Mixed(nn.Module):
    def __init__(self):
        super().__init__()
        self.frozen = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        self.frozen.requires_grad_(False).eval()
        self.attention = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        self.recurrent = nn.LSTM(8, 8, batch_first=True)
        self.norm = nn.BatchNorm1d(5)
        self.head = nn.utils.parametrizations.spectral_norm(nn.Linear(8, 2))

    def forward(self, x):
        x = checkpoint(self.attention, self.frozen(x), use_reentrant=False)
        x = self.norm(self.recurrent(x)[0])
        with torch.autocast("cpu", torch.bfloat16):
            return self.head(x).float()


def test_results_are_the_same_to_the_bit(tmp_path, notices):
    def final_state(is_watched):
        torch.manual_seed(1)
        model = Mixed()
        optimizer = torch.optim.AdamW(model.parameters())
        options = {"scalars_every": 1, "histograms_every": 1, "trace_every": 1, "profile_at": 4}
        with watch(model, tmp_path, **options) if is_watched else contextlib.nullcontext():
            train(model, optimizer, 5, call=lambda model: model(torch.randn(3, 5, 8)))
        return {**model.state_dict(), "random": torch.get_rng_state()}

    torch.testing.assert_close(final_state(True), final_state(False), rtol=0, atol=0)
    assert not notices()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("steps", [0, 2, 3], ids=["at once", "before the trace", "after it"])
def test_the_model_can_be_copied_saved_and_scripted(tmp_path, steps, notices):
    model, file, inputs = Net(), io.BytesIO(), batch()
    optimizer = sgd(model)
    with watch(model, tmp_path) as watcher:
        train(model, optimizer, steps)
        torch.save(model, file)
        twins = [copy.deepcopy(model), torch.jit.script(model), torch.jit.trace(model, inputs)]
        assert all(torch.equal(twin(inputs), model(inputs)) for twin in twins)
        train(twins[0], sgd(twins[0]))
        train(model, optimizer, 4 - steps)
        assert watcher.step == 4
        assert_nothing_is_hooked(model)
    assert b"tensorglass" not in file.getvalue()
    assert nodes(tmp_path)["Net/Tanh[middle]/tanh"]["status"] == "ran"
    assert not notices()


def test_a_model_that_holds_its_watcher_can_be_copied_and_saved(tmp_path, notices):
    model, file = Net(), io.BytesIO()
    with watch(model, tmp_path) as model.watcher:
        train(model, sgd(model), 2)
        torch.save(model, file)
        file.seek(0)
        for twin in (copy.deepcopy(model), torch.load(file, weights_only=False)):
            train(twin, sgd(twin))
            twin.watcher.close()
            assert twin.watcher.step == 2
        train(model, sgd(model), 2)
        assert model.watcher.step == 4
    assert not notices()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_scripted_model_is_watched_as_one_op(tmp_path):
    model = torch.jit.script(Net())
    with watch(model, tmp_path):
        train(model, sgd(model))
    assert list(curve(tmp_path, "norms/gradients/head.bias")) == [1]
    assert nodes(tmp_path)["Net/Net.backward"]["status"] == "ran"


class Failing(nn.Module):
    error = None

    def forward(self, x):
        if self.error:
            raise self.error
        return x.tanh()


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_an_exception_in_a_traced_step_passes_and_the_step_can_be_retried(tmp_path, error, notices):
    model = Net(Failing())
    optimizer = sgd(model)
    with watch(model, tmp_path) as watcher:
        train(model, optimizer, 2)
        model.middle.error = error
        with pytest.raises(error):
            train(model, optimizer, 1)
        model.middle.error = None
        train(model, optimizer, 1)
        assert watcher.step == 3
        assert_nothing_is_hooked(model)
    report = nodes(tmp_path)
    assert "Net/Failing[middle]/tanh" in report
    assert {node["status"] for node in report.values()} == {"ran"}
    assert not notices()


def test_an_interrupted_step_leaves_nothing_behind(tmp_path):
    model = Net(Failing())
    model.middle.error = KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), watch(model, tmp_path, trace_at=1):
        train(model, sgd(model))
    assert_nothing_is_hooked(model)


def test_a_failure_of_the_trace_warns_once_and_the_rest_goes_on(tmp_path, notices):
    class Secretive(nn.Tanh):
        def extra_repr(self):
            raise RuntimeError("no telling")

    model = Net(Secretive())
    with watch(model, tmp_path, scalars_every=1, trace_every=2):
        train(model, sgd(model), 6)
        assert_nothing_is_hooked(model)
    (message,) = notices()
    assert "Could not trace a step: RuntimeError: no telling" in message
    assert len(curve(tmp_path, "norms/weights")) == 6
    assert not load(tmp_path).Tags()["graph"]


class CountingCompiler:
    def __init__(self):
        torch.compiler.reset()
        self.graphs = 0

    def __call__(self, graph, example_inputs):
        self.graphs += 1
        return graph.forward

    def compile(self, target):
        return torch.compile(target, backend=self, fullgraph=True)


@pytest.mark.parametrize("how", ["before watch", "after watch", "a function"])
def test_a_compiled_model_is_compiled_once(tmp_path, how, notices):
    compiler, model = CountingCompiler(), Net()
    compiled = compiler.compile((lambda x: model(x)) if how == "a function" else model)  # noqa: PLW0108
    with watch(compiled if how == "before watch" else model, tmp_path, trace_every=2) as watcher:
        train(compiled, sgd(model), 6)
    assert (watcher.step, compiler.graphs) == (6, 1)
    assert list(curve(tmp_path, "norms/gradients/head.bias")) == [1]
    (message,) = notices()
    assert "torch.compile" in message


def test_a_model_that_is_compiled_after_its_trace_has_a_graph(tmp_path, notices):
    compiler, model = CountingCompiler(), Net()
    optimizer = sgd(model)
    with watch(model, tmp_path):
        train(model, optimizer, 3)
        train(compiler.compile(model), optimizer, 3)
    assert compiler.graphs == 1
    assert "Net/Tanh[middle]/tanh" in nodes(tmp_path)
    assert not notices()


def test_other_compiled_code_works_through_a_trace(tmp_path, notices):
    compiler = CountingCompiler()
    teacher, activation = compiler.compile(Net()), compiler.compile(lambda x: x.sin() * 2)

    class Middle(nn.Module):
        def forward(self, x):
            return activation(x)

    model = Net(Middle())
    optimizer = sgd(model)

    def call(model):
        return model(batch()) - teacher(batch())

    with warnings.catch_warnings(), watch(model, tmp_path):
        warnings.filterwarnings("error", ".*global hooks")
        train(model, optimizer, 3, call)
        graphs = compiler.graphs
        train(model, optimizer, 3, call)
    assert compiler.graphs == graphs
    # Step 3 spent its time on compiling the activation for the trace.
    assert load(tmp_path).Tags()["run_metadata"] == ["step_4"]
    assert {node["status"] for node in nodes(tmp_path).values()} == {"ran"}
    assert not notices()


def test_a_compiled_optimizer_is_followed(tmp_path):
    model = Net()
    optimizer = sgd(model)
    optimizer.step = torch.compile(optimizer.step, backend=CountingCompiler())
    with watch(model, tmp_path) as watcher:
        train(model, optimizer, 4)
    assert watcher.step == 4
    assert nodes(tmp_path)["optimizer/SGD"]["status"] == "ran"
