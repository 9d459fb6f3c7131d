"""break_on="nan" names the planted op and its line, by a replay and by always-on checking."""

import math
import threading

import pytest
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

from faults import (
    Encoded,
    assert_culprit,
    assert_nothing_is_left,
    assert_same_bits,
    bad_log,
    bad_slope,
    break_of,
)
from tensorglass.torch import watch
from watched import Net, batch, sgd, train


@pytest.fixture(params=["results", "ops"])
def arm(request, tmp_path, notices):
    yield lambda model, **more: watch(model, tmp_path, break_on="nan", check=request.param, **more)
    assert not notices()


class Steep(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x * 2

    @staticmethod
    def backward(context, gradient):
        return gradient / 0  # planted


def through_a_view(x):
    y = x + 1
    y[:, :2].sub_(100).sqrt_()  # planted
    return y


def after_garbage(x):
    y = torch.empty(4, 8)
    y.data.numpy()[:] = math.nan
    y[:, :4] = x[:, :4]
    y.view(4, 2, 4)[:, 1] = x[:, 4:]
    return bad_log(y)


def checkpointed(fault, is_reentrant):
    return lambda x: checkpoint(fault, x, use_reentrant=is_reentrant)


FAULTS = {
    "forward": (bad_log, "log", "forward"),
    "backward": (bad_slope, "SqrtBackward0/div", "backward"),
    "custom function": (Steep.apply, "SteepBackward/div", "backward"),
    "in place": (through_a_view, "sqrt_", "forward"),
    "garbage": (after_garbage, "log", "forward"),
    "checkpoint": (checkpointed(bad_slope, False), "SqrtBackward0/div", "backward"),
    "reentrant checkpoint": (checkpointed(bad_slope, True), "SqrtBackward0/div", "backward"),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_in_the_model(arm, kind):
    fault, op, pass_ = FAULTS[kind]
    model = Encoded(fault)
    optimizer = sgd(model)
    with arm(model):
        # The third step is also traced.
        train(model, optimizer, 2)
        model.planted.is_on = True
        weights = [weight.detach().clone() for weight in model.parameters()]
        error = break_of(lambda: train(model, optimizer, 1))
    prefix = "backward/" if pass_ == "backward" else ""
    assert_culprit(error.first_bad, f"{prefix}planted/{op}", pass_)
    assert error.step == 3
    assert "# planted" in str(error)
    assert_same_bits([weight.detach() for weight in model.parameters()], weights)
    assert_nothing_is_left(model)


def filled_piece_by_piece(out):
    total = torch.zeros(2)
    total[0] = out.sum()
    total[1:].add_(bad_log(out).sum())
    return total


LOSSES = {
    "forward": (bad_log, "log", "forward"),
    "backward": (bad_slope, "backward/SqrtBackward0/div", "backward"),
    "custom function": (Steep.apply, "backward/SteepBackward/div", "backward"),
    "in place": (filled_piece_by_piece, "log", "forward"),
    "checkpoint": (checkpointed(bad_slope, True), "backward/SqrtBackward0/div", "backward"),
}


@pytest.mark.parametrize("kind", LOSSES)
def test_a_fault_in_the_loop(arm, kind):
    fault, node, pass_ = LOSSES[kind]
    model = Encoded()
    optimizer = sgd(model)
    with arm(model):
        train(model, optimizer, 1)
        error = break_of(lambda: train(model, optimizer, 1, lambda m: fault(m(batch()) + 1)))
    assert_culprit(error.first_bad, node, pass_)


def test_a_fault_in_a_penalty_on_the_weights(arm):
    model = Net()
    with arm(model, optimizer=sgd(model)):
        loss = model(batch()).sum() + bad_slope(model.head.weight).sum()
        error = break_of(loss.backward)
    assert_culprit(error.first_bad, "backward/SqrtBackward0/div", "backward")


def test_the_replay_drops_the_same_units(tmp_path):
    seen = []

    def log_of_dropped(x):
        seen.append(x.detach().clone())
        return x.log()  # planted

    model = nn.Sequential(nn.Linear(8, 64), nn.Sigmoid(), nn.Dropout(0.02), Encoded().planted)
    model[3].fault, model[3].is_on = log_of_dropped, True
    with watch(model, tmp_path, break_on="nan"):
        error = break_of(lambda: train(model, sgd(model)))
    assert_culprit(error.first_bad, "3/log", "forward")
    step, replay = seen
    assert torch.equal(step, replay)
    assert error.first_bad["health"]["negative_infinity"] == (step == 0).sum()
    assert error.first_bad["first_element"]["index"] == (step == 0).nonzero()[0].tolist()


def test_bad_data_is_an_input(arm):
    model = Net()
    with arm(model):
        error = break_of(lambda: train(model, sgd(model), call=lambda m: m(batch() / 0)))
    assert (error.first_bad["node"], error.first_bad["pass"]) == ("first/fc/input", "input")


def test_an_update_that_spoils_the_weights_is_found_at_the_next_step(tmp_path):
    model = Net()
    with watch(model, tmp_path, break_on="nan"):
        error = break_of(lambda: train(model, torch.optim.SGD([model.head.bias], lr=math.inf)))
    assert (error.step, error.first_bad["node"]) == (2, "weights/head.bias")


def test_accumulation_and_clipping_do_not_hide_the_op(arm):
    model = Encoded(bad_slope)
    optimizer = sgd(model)

    def step(faulty_batch):
        optimizer.zero_grad()
        for index in range(3):
            model.planted.is_on = index == faulty_batch
            model(batch()).sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()

    with arm(model) as watcher:
        step(None)
        error = break_of(lambda: step(1))
        assert_culprit(error.first_bad, "backward/planted/SqrtBackward0/div", "backward")
        # A script may catch the error and go on.
        step(None)
        assert (error.step, watcher.step, break_of(lambda: step(2)).step) == (2, 2, 3)


def test_gradients_that_are_spoilt_after_the_backward_pass(arm):
    model = Net()
    optimizer = sgd(model)
    with arm(model):
        model(batch()).sum().backward()
        model.head.bias.grad.div_(0)
        error = break_of(optimizer.step)
    assert model.head.bias.isfinite().all()
    assert error.first_bad["node"] in {"div_", "update/changed_after_backward/head.bias"}


def test_two_optimizers_with_a_pass_each(arm):
    model = nn.ModuleDict({"maker": Net(), "critic": nn.Linear(2, 1)})
    for_maker, for_critic = sgd(model.maker), sgd(model.critic)

    def step(judge):
        made = model.maker(batch())
        train(model.critic, for_critic, 1, lambda critic: critic(made.detach()))
        train(model.maker, for_maker, 1, lambda _: judge(model.critic(made)))

    with arm(model):
        step(torch.tanh)
        error = break_of(lambda: step(bad_slope))
    assert_culprit(error.first_bad, "backward/SqrtBackward0/div", "backward")
    assert error.step == 2


def test_a_closure(arm):
    model, inputs = Encoded(bad_log), batch()
    optimizer = torch.optim.LBFGS(model.parameters(), max_iter=3)

    def closure():
        optimizer.zero_grad()
        loss = model(inputs).square().mean()
        loss.backward()
        return loss

    with arm(model):
        optimizer.step(closure)
        model.planted.is_on = True
        error = break_of(lambda: optimizer.step(closure))
    assert_culprit(error.first_bad, "planted/log", "forward")
    assert error.step == 2


def test_training_without_an_optimizer(arm):
    model = Encoded(bad_slope)
    with arm(model, optimizer=None):
        model(batch()).sum().backward()
        model.planted.is_on = True
        error = break_of(model(batch()).sum().backward)
    assert_culprit(error.first_bad, "backward/planted/SqrtBackward0/div", "backward")
    assert error.step == 2
    assert_nothing_is_left(model)


@pytest.mark.parametrize("is_fused", [False, True])
def test_scaled_gradients_may_overflow_but_the_loss_may_not(arm, is_fused):
    model = Encoded(bad_log)
    optimizer = sgd(model, fused=is_fused)
    scaler = torch.amp.GradScaler("cpu", init_scale=2.0**24, backoff_factor=2.0**-6)

    def step():
        optimizer.zero_grad()
        with torch.autocast("cpu", torch.float16):
            loss = model(batch()).float().square().mean()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()

    with arm(model, histograms_every=None) as watcher:
        for _ in range(5):
            step()
        assert scaler.get_scale() < 2.0**24
        assert watcher.step > 0
        model.planted.is_on = True
        error = break_of(step)
    assert_culprit(error.first_bad, "planted/log", "forward")
    assert error.first_bad["dtype"] == "float16"


def test_a_backward_fault_is_found_once_the_scaler_has_given_up(arm):
    model = Encoded(bad_slope)
    model.planted.is_on = True
    optimizer, scaler = sgd(model), torch.amp.GradScaler("cpu", backoff_factor=2.0**-10)

    def steps():
        for _ in range(5):
            optimizer.zero_grad()
            scaler.scale(model(batch()).sum()).backward()
            scaler.step(optimizer)
            scaler.update()

    with arm(model):
        error = break_of(steps)
    assert_culprit(error.first_bad, "backward/planted/SqrtBackward0/div", "backward")


def attend(x, then=torch.tanh):
    is_future = torch.ones(4, 4, dtype=torch.bool).triu(1)
    scores = (x @ x.T).masked_fill(is_future, -math.inf)  # planted
    return then(scores.softmax(-1) @ x)


@pytest.mark.parametrize("allow", ["-inf", "masked_fill"])
def test_an_attention_mask_that_is_allowed(arm, allow):
    model = Encoded(attend)
    model.planted.is_on = True
    with arm(model, allow=allow):
        train(model, sgd(model), 2)
        model.planted.fault = lambda x: attend(x, bad_log)
        error = break_of(lambda: train(model, sgd(model), 1))
    assert_culprit(error.first_bad, "planted/log", "forward")


def test_an_attention_mask_that_is_not_allowed(tmp_path):
    model = Encoded(attend)
    model.planted.is_on = True
    with watch(model, tmp_path, break_on="nan"):
        train(model, sgd(model), 2)
    with watch(model, tmp_path, break_on="nan", check="ops"):
        error = break_of(lambda: train(model, sgd(model), 1))
    assert_culprit(error.first_bad, "planted/masked_fill", "forward")
    assert error.first_bad["inputs"][-1]["name"] == "value=-inf"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_sparse_and_nested_tensors(arm):
    def ragged(x):
        return torch.cat(torch.nested.as_nested_tensor([x[:1], x[1:]]).relu().unbind())

    model = nn.Sequential(nn.Embedding(9, 8, sparse=True), Encoded(ragged))
    model[1].planted.is_on = True
    optimizer = sgd(model)
    with arm(model, trace_at=None):
        train(model, optimizer, 2, lambda m: m(torch.arange(4)))
        error = break_of(
            lambda: train(model, optimizer, 1, lambda m: bad_slope(m(torch.arange(4))))
        )
    assert_culprit(error.first_bad, "backward/SqrtBackward0/div", "backward")


def test_a_backward_pass_on_another_thread(tmp_path):
    """CUDA's threads get their modes from autograd. Here they are handed over."""
    model = Encoded(bad_slope)
    model.planted.is_on = True
    optimizer = sgd(model)

    def backward(loss, modes):
        with modes[0]:
            loss.backward()

    with watch(model, tmp_path, break_on="nan", check="ops"):
        loss = model(batch()).sum()
        modes = torch.utils._python_dispatch._get_current_dispatch_mode_stack()
        thread = threading.Thread(target=backward, args=(loss, modes))
        thread.start()
        thread.join()
        error = break_of(optimizer.step)
    assert_culprit(error.first_bad, "backward/planted/SqrtBackward0/div", "backward")


@pytest.mark.parametrize("without_gradients", [torch.no_grad, torch.inference_mode])
def test_a_fault_in_an_evaluation(arm, without_gradients):
    model = Encoded(bad_log)
    with arm(model):
        train(model, sgd(model), 2)
        with without_gradients():
            model.eval()(batch())
            model.planted.is_on = True
            error = break_of(lambda: model(batch()))
    assert_culprit(error.first_bad, "planted/log", "forward")
    assert "evaluation at step 2" in str(error)
    assert_nothing_is_left(model)


def test_a_compiled_model_is_replayed_uncompiled(arm):
    torch.compiler.reset()
    model = Encoded(bad_slope)
    model.planted.is_on = True
    compiled = torch.compile(model, backend="aot_eager", fullgraph=True)
    with arm(compiled, trace_at=None):
        error = break_of(lambda: train(compiled, sgd(model)))
    assert_culprit(error.first_bad, "backward/planted/SqrtBackward0/div", "backward")
    assert "without torch.compile" in str(error)


def test_a_compiled_function_cannot_be_replayed_but_breaks(tmp_path):
    torch.compiler.reset()
    model = Encoded(bad_log)
    model.planted.is_on = True
    call = torch.compile(lambda x: model(x) * 2, backend="eager", fullgraph=True)
    with watch(model, tmp_path, break_on="nan", trace_at=None):
        error = break_of(lambda: train(model, sgd(model), call=lambda _: call(batch())))
    assert "could not be run again" in str(error)
    assert all(weight.isfinite().all() for weight in model.parameters())


def test_a_bound_on_gradients_breaks_before_the_update(tmp_path):
    model = Net()
    optimizer = sgd(model)
    condition = {"test": "norm", "name": "gradients/head", "above": 1e4}
    with watch(model, tmp_path, break_on=condition):
        train(model, optimizer, 2)
        before = model.head.weight.detach().clone()
        error = break_of(lambda: train(model, optimizer, 1, lambda m: m(batch()) * 1e4))
    assert error.step == 3
    assert "The norm of gradients/head.weight" in str(error)
    assert torch.equal(model.head.weight, before)
