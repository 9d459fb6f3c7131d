"""What counts as a step, and the norms and histograms of one."""

import gc
import json
import subprocess
import sys
import weakref

import pytest
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

from tensorglass._torch.statistics import fetch, norm_on_device
from tensorglass.torch import watch
from watched import Net, assert_nothing_is_hooked, batch, curve, load, nodes, sgd, train


def norm(tensor):
    return pytest.approx(tensor.detach().double().norm().item(), rel=1e-5)


def test_one_line_logs_norms_histograms_and_a_trace(tmp_path, notices):
    model = Net()
    with watch(model, tmp_path) as watcher:
        train(model, sgd(model), 100)
        assert watcher.step == 100
    logs = load(tmp_path)
    assert list(curve(tmp_path, "norms/weights")) == [1, 100]
    assert curve(tmp_path, "norms/weights/head.weight")[100] == norm(model.head.weight)
    gradients = torch.cat([parameter.grad.flatten() for parameter in model.parameters()])
    assert curve(tmp_path, "norms/gradients")[100] == norm(gradients)
    (histogram,) = logs.Histograms("gradients/first.fc.weight")
    assert (histogram.step, histogram.histogram_value.num) == (1, 64)
    assert logs.Tags()["run_metadata"] == ["step_3"]
    assert not list(tmp_path.glob("*.json"))
    assert not notices()


def test_accumulation_and_evaluation_are_no_steps(tmp_path):
    model = Net()
    optimizer = sgd(model)
    with watch(model, tmp_path, scalars_every=1) as watcher:
        for _ in range(2):
            optimizer.zero_grad()
            for _ in range(4):
                model(batch()).sum().backward()
            model(batch())
            optimizer.step()
        assert watcher.step == 2
    assert curve(tmp_path, "norms/gradients/head.bias") == pytest.approx(
        {1: 16 * 2**0.5, 2: 16 * 2**0.5}
    )


def test_another_models_optimizer_is_ignored(tmp_path):
    model, other = Net(), Net()
    with watch(model, tmp_path) as watcher:
        train(other, sgd(other), 5)
        train(model, sgd(model), 2)
        assert watcher.step == 2


def test_optimizers_that_share_out_the_parameters_make_one_step(tmp_path):
    model = Net()
    optimizers = [sgd(model.first), torch.optim.Adam(model.head.parameters())]
    with watch(model, tmp_path, scalars_every=1) as watcher:
        for _ in range(3):
            model.zero_grad()
            model(batch()).square().sum().backward()
            for optimizer in optimizers:
                optimizer.step()
        assert watcher.step == 3
    for name, parameter in model.named_parameters():
        assert curve(tmp_path, f"norms/weights/{name}")[3] == norm(parameter)
        assert curve(tmp_path, f"norms/gradients/{name}")[3] == norm(parameter.grad)
    assert {"optimizer/SGD", "optimizer/Adam"} <= nodes(tmp_path).keys()


def test_an_optimizer_that_misses_the_logged_steps_catches_up(tmp_path):
    model, expected = Net(), []
    often, seldom = sgd(model.head), sgd(model.first)
    with watch(model, tmp_path, scalars_every=10, histograms_every=20, trace_at=None) as watcher:
        for index in range(25):
            train(model, often, 1)
            if index % 5 == 2:
                train(model, seldom, 1)
                expected.append((watcher.step, norm(model.first.fc.bias.grad)))
    assert curve(tmp_path, "norms/gradients/first.fc.bias") == dict(expected[::2])
    assert [one.step for one in load(tmp_path).Histograms("gradients/first.fc.bias")] == [4, 24]
    assert list(curve(tmp_path, "norms/gradients")) == [1, 10, 20]


def test_two_models_that_take_turns_in_one_run_warn(tmp_path, notices):
    first, second = Net(), Net()
    with watch(first, tmp_path, scalars_every=1), watch(second, tmp_path, scalars_every=1):
        train(first, sgd(first))
        train(second, sgd(second))
        assert not notices()
        train(first, sgd(first))
    (message,) = notices()
    assert "run=" in message


def test_a_later_optimizer_takes_over(tmp_path):
    model = Net()
    with watch(model, tmp_path, scalars_every=1, trace_at=None):
        train(model, sgd(model.head), 2)
        train(model, sgd(model), 2)
        train(model, sgd(model.head), 2)
    assert list(curve(tmp_path, "norms/weights")) == [1, 2, 3, 4, 5, 6]
    assert list(curve(tmp_path, "norms/gradients/first.fc.bias")) == [3, 4]


def test_a_trace_that_began_after_the_forward_pass_is_taken_again(tmp_path, notices):
    model = Net()
    with watch(model, tmp_path, trace_at=2):
        train(model, sgd(model.head), 4)
    assert load(tmp_path).Tags()["run_metadata"] == ["step_3"]
    assert not notices()


def test_a_named_optimizer_may_hold_copies_of_the_weights(tmp_path):
    model = Net()
    masters = torch.optim.SGD([p.detach().clone() for p in model.parameters()], lr=0.1)
    with watch(model, tmp_path, optimizer=masters) as watcher:
        train(model, masters, 2)
        train(model, sgd(model), 5)
        assert watcher.step == 2


def test_a_step_within_a_step_counts_once(tmp_path):
    class Wrapper(torch.optim.Optimizer):
        def __init__(self, model):
            super().__init__(model.parameters(), {})
            self.inner = [sgd(model.first), sgd(model.head)]

        def step(self):
            for optimizer in self.inner:
                optimizer.step()

    model = Net()
    with watch(model, tmp_path) as watcher:
        train(model, Wrapper(model), 4)
        assert watcher.step == 4


def test_a_closure_may_run_many_times_in_a_step(tmp_path):
    model, inputs = Net(), batch()
    optimizer = torch.optim.LBFGS(model.parameters(), max_iter=3)

    def closure():
        optimizer.zero_grad()
        loss = model(inputs).square().mean()
        loss.backward()
        return loss

    with watch(model, tmp_path, scalars_every=1) as watcher:
        for _ in range(3):
            optimizer.step(closure)
        assert watcher.step == 3
    assert curve(tmp_path, "norms/gradients/head.weight")[3] == norm(model.head.weight.grad)
    assert nodes(tmp_path)["Net/Linear[head]/linear.backward"]["status"] == "ran"


@pytest.mark.parametrize("fused", [False, True])
def test_gradients_are_logged_unscaled(tmp_path, fused):
    model, scaler = Net(), torch.amp.GradScaler("cpu", init_scale=1024)
    optimizer = torch.optim.Adam(model.parameters(), fused=fused)
    with watch(model, tmp_path):
        scaler.scale(model(batch()).sum()).backward()
        scaler.step(optimizer)
    assert curve(tmp_path, "norms/gradients/head.bias") == {1: pytest.approx(4 * 2**0.5)}


class Checkpointed(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b = nn.Linear(8, 8), nn.Linear(8, 8)

    def forward(self, x):
        return checkpoint(self.b, checkpoint(self.a, x, use_reentrant=True), use_reentrant=True)


@pytest.mark.parametrize("make_middle", [nn.Tanh, Checkpointed, lambda: nn.LazyLinear(8)])
def test_with_no_optimizer_a_step_is_a_backward_pass(tmp_path, make_middle, notices):
    model = Net(make_middle())
    with watch(model, tmp_path, scalars_every=1, profile_at=5) as watcher:
        for _ in range(6):
            model.zero_grad()
            model(batch()).square().sum().backward()
            for parameter in model.parameters():
                parameter.data -= 0.01 * parameter.grad
        assert watcher.step == 6
    assert curve(tmp_path, "norms/gradients/first.fc.bias")[6] == norm(model.first.fc.bias.grad)
    assert nodes(tmp_path)["Net/Block[first]/add.backward"]["status"] == "ran"
    assert count_in_profiles(tmp_path, "aten::square") == [1]
    assert not notices()


def count_in_profiles(folder, name):
    profiles = [json.loads(path.read_text()) for path in folder.glob("*.pt.trace.json")]
    return sorted(sum(event["name"] == name for event in one["traceEvents"]) for one in profiles)


def test_chosen_steps_are_profiled_and_a_trace_waits_for_them(tmp_path, notices):
    model = Net()
    with watch(model, tmp_path, profile_at=[2, 3, 6]):
        train(model, sgd(model), 7)
    assert count_in_profiles(tmp_path, "aten::tanh") == [1, 2]
    assert load(tmp_path).Tags()["run_metadata"] == ["step_4"]
    assert not notices()


def test_a_run_resumes_at_a_step(tmp_path):
    model = Net()
    with watch(model, tmp_path, start_step=198, trace_every=205) as watcher:
        train(model, sgd(model), 8)
        watcher.writer.add_scalar("loss", 1, watcher.step)
    assert list(curve(tmp_path, "norms/weights")) == [199, 200]
    assert list(curve(tmp_path, "loss")) == [206]
    assert load(tmp_path).Tags()["run_metadata"] == ["step_201", "step_205"]


def test_unusual_parameters(tmp_path, notices):
    class Odd(nn.Module):
        def __init__(self):
            super().__init__()
            self.table = nn.Embedding(1000, 4, sparse=True)
            self.frozen = nn.Linear(4, 4).requires_grad_(False)
            self.half_size = nn.Linear(4, 4).bfloat16()
            self.tied = nn.Linear(4, 4).bfloat16()
            self.tied.weight = self.half_size.weight
            self.never_built = nn.LazyLinear(4)
            self.scale = nn.Parameter(torch.tensor(-2.0))
            self.phase = nn.Parameter(torch.tensor([3 + 4j]))
            self.empty = nn.Parameter(torch.empty(0))

        def forward(self, ids):
            hidden = self.tied(self.half_size(self.frozen(self.table(ids)).bfloat16()))
            return hidden.float() * self.scale * self.phase.abs()

    model = Odd()
    with watch(model, tmp_path, scalars_every=3):
        train(model, sgd(model), call=lambda model: model(torch.tensor([1, 1, 7])))
    logs = load(tmp_path)
    sparse = model.table.weight.grad
    assert curve(tmp_path, "norms/gradients/table.weight")[3] == norm(sparse.to_dense())
    assert logs.Histograms("gradients/table.weight")[0].histogram_value.num == 8
    assert curve(tmp_path, "norms/weights/half_size.weight")[3] == norm(model.tied.weight)
    assert curve(tmp_path, "norms/weights/scale")[3] == norm(model.scale)
    assert curve(tmp_path, "norms/weights/phase")[3] == norm(model.phase.abs())
    tags = logs.Tags()["scalars"]
    assert "norms/weights/frozen.bias" in tags
    assert not {"norms/gradients/frozen.bias", "norms/weights/tied.weight"} & set(tags)
    assert nodes(tmp_path)["Odd/unused/never_built.weight"]["status"] == "not_run"
    assert not notices()


def test_the_norms_that_an_accelerator_would_take():
    tensors = {
        "half": torch.full([100], 60000.0).half(),
        "bfloat16": torch.randn(1000).bfloat16(),
        "double": torch.randn(10).double(),
        "integers": torch.tensor([3, 4]),
    }
    norms = fetch({"known": 2.0} | {tag: norm_on_device(one) for tag, one in tensors.items()})
    assert norms == {"known": 2.0} | {tag: norm(one) for tag, one in tensors.items()}


def test_watching_again_ends_the_earlier_watcher(tmp_path):
    model = Net()
    optimizer = sgd(model)
    first = watch(model, tmp_path / "first")
    train(model, optimizer, 2)
    with watch(model, tmp_path / "second") as second:
        train(model, optimizer, 4)
    first.close()
    assert (first.step, second.step) == (2, 4)
    assert_nothing_is_hooked(model)


def test_a_watched_model_can_be_freed_at_any_step(tmp_path):
    model = Net()
    watch(model, tmp_path)
    train(model, sgd(model), 2)
    references = [weakref.ref(model), weakref.ref(model.head.weight)]
    del model
    gc.collect()
    assert [reference() for reference in references] == [None, None]
    assert_nothing_is_hooked(Net())
    assert list(curve(tmp_path, "norms/weights")) == [1]


def test_a_folder_that_cannot_be_made_warns_once(tmp_path, notices):
    (tmp_path / "file").touch()
    model = Net()
    with watch(model, tmp_path / "file/logs", scalars_every=1) as watcher:
        train(model, sgd(model), 5)
    assert watcher.step == 5
    assert len(notices()) == 1


def test_closing_with_no_step_says_so(tmp_path, notices):
    model = Net()
    watch(model, tmp_path).close()
    assert "saw no step" in notices()[0]


def test_a_model_that_is_freed_or_outlives_the_script_with_no_step_says_so(tmp_path, notices):
    watch(Net(), tmp_path)
    gc.collect()
    assert "watch the copy" in notices()[0]
    script = "import tensorglass, torch; m = torch.nn.Linear(1, 1); tensorglass.torch.watch(m, '.')"
    command = [sys.executable, "-c", script]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert result.stderr.count("saw no step") == 1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"optimizer": "adam"}, TypeError, "torch.optim.Optimizer"),
        ({"profile_at": "soon"}, ValueError, "profile_at"),
        ({"scalars_every": 0}, ValueError, "scalars_every"),
        ({"start_step": "ten"}, TypeError, "start_step"),
    ],
)
def test_wrong_options_raise_at_once(tmp_path, options, error, message):
    with pytest.raises(error, match=message):
        watch(Net(), tmp_path, **options)
    with pytest.raises(TypeError, match=r"torch\.nn\.Module"):
        watch(tmp_path, Net())
