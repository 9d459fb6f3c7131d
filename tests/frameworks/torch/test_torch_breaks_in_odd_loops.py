"""Breaks in trainings that are not the plain loop of one eager model."""

import random

import pytest
import torch
from torch import distributed, nn

from faults import Encoded, assert_culprit, assert_nothing_is_left, bad_log, bad_slope, break_of
from tensorglass.torch import watch
from watched import Net, batch, sgd, train

SLOPE = "backward/SqrtBackward0/div"


@pytest.fixture(autouse=True)
def _no_warning(notices):
    yield
    assert not notices()


@pytest.mark.parametrize("check", ["results", "ops"])
def test_two_watched_models_with_a_gradient_penalty(tmp_path, check):
    maker, critic = Net(), nn.Sequential(nn.Linear(2, 4), nn.Tanh(), nn.Linear(4, 1))
    for_maker, for_critic = sgd(maker), sgd(critic)

    def step(penalty):
        made = maker(batch()).detach().requires_grad_()
        (slope,) = torch.autograd.grad(critic(made).sum(), made, create_graph=True)
        train(critic, for_critic, 1, lambda _: penalty(slope))
        train(maker, for_maker, 1, lambda _: critic(maker(batch())))

    options = {"break_on": "nan", "check": check, "trace_at": None}
    with watch(maker, tmp_path / "maker", **options), watch(critic, tmp_path / "critic", **options):
        step(torch.square)
        error = break_of(lambda: step(bad_slope))
    assert_culprit(error.first_bad, SLOPE, "backward")
    assert_nothing_is_left(maker)


def test_a_model_that_is_trained_in_eval_mode(tmp_path):
    model = Net().eval()
    optimizer = sgd(model)
    with watch(model, tmp_path, break_on="nan"):
        for step in (1, 2):
            error = break_of(lambda: train(model, optimizer, 1, lambda m: bad_slope(m(batch()))))
            assert_culprit(error.first_bad, SLOPE, "backward")
            assert error.step == step
            train(model, optimizer, 1)


def test_a_model_that_returns_a_distribution_and_draws_from_python(tmp_path):
    class Policy(nn.LazyLinear):
        cls_to_become = None

        def forward(self, x):
            drawn.append(random.random())
            return torch.distributions.Normal(super().forward(x), 1)

    model, drawn = Policy(2), []
    optimizer = sgd(model)
    with watch(model, tmp_path, break_on="nan", trace_at=None):
        train(model, optimizer, 2, lambda m: m(batch()).rsample())
        error = break_of(lambda: train(model, optimizer, 1, lambda m: bad_slope(m(batch()).mean)))
    assert_culprit(error.first_bad, SLOPE, "backward")
    assert drawn[1] != drawn[2] == drawn[3]


def test_a_tensor_that_no_module_returned(tmp_path):
    class Keeper(nn.Linear):
        def forward(self, x):
            self.extra = bad_log(super().forward(x))
            return x

    def call(model):
        model(batch())
        return model.extra

    model = Keeper(8, 2)
    with watch(model, tmp_path, break_on="nan"):
        error = break_of(lambda: train(model, sgd(model), 1, call))
    assert_culprit(error.first_bad, "log", "forward")
    assert "attribute" in str(error)


def test_a_replay_runs_no_collective(tmp_path, monkeypatch):
    def log_of_total(x):
        distributed.all_reduce(x.detach().clone())
        return bad_log(x)

    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    model = Encoded(log_of_total)
    model.planted.is_on = True
    distributed.init_process_group("gloo", store=distributed.HashStore(), rank=0, world_size=1)
    try:
        with watch(model, tmp_path, break_on="nan"):
            unexplained = break_of(lambda: train(model, sgd(model)))
        with watch(model, tmp_path, break_on="nan", check="ops"):
            explained = break_of(lambda: train(model, sgd(model)))
    finally:
        distributed.destroy_process_group()
    assert "it calls c10d::allreduce_" in str(unexplained)
    assert_culprit(explained.first_bad, "planted/log", "forward")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_scripted_model(tmp_path):
    model = torch.jit.script(Net())
    optimizer = sgd(model)
    with watch(model, tmp_path, break_on="nan"):
        train(model, optimizer, 2)
        error = break_of(lambda: train(model, optimizer, 1, lambda m: bad_slope(m(batch()))))
        train(model, optimizer, 1)
    assert_culprit(error.first_bad, SLOPE, "backward")


def test_a_model_that_compiled_itself(tmp_path):
    torch.compiler.reset()
    model = Net()
    model.compile(backend="aot_eager", fullgraph=True)
    optimizer = sgd(model)
    with watch(model, tmp_path, break_on="nan", trace_at=None):
        train(model, optimizer, 2)
        error = break_of(lambda: train(model, optimizer, 1, lambda m: bad_slope(m(batch()))))
    assert error.step == 3
    assert all(weight.isfinite().all() for weight in model.parameters())


@pytest.mark.parametrize("check", ["results", "ops"])
@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_an_interrupted_step_can_be_retried(tmp_path, check, error):
    def interrupt(x):
        raise error

    model = Encoded(interrupt)
    model.planted.is_on = True
    with watch(model, tmp_path, break_on="nan", check=check):
        with pytest.raises(error):
            train(model, sgd(model))
        model.planted.fault = bad_log
        found = break_of(lambda: train(model, sgd(model)))
    assert_culprit(found.first_bad, "planted/log", "forward")
    assert_nothing_is_left(model)
