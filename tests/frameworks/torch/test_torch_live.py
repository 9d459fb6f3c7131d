"""A viewer of a real server sees the values that the training has."""

import copy
import warnings

import pytest
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

from live_training import audience_of
from tensorglass.torch import watch
from watched import Net, assert_nothing_is_hooked, batch, edges, sgd, train


@pytest.fixture
def audience(tmp_path, tmp_path_factory):
    with audience_of(tmp_path, tmp_path_factory.mktemp("state")) as started:
        yield started


@pytest.fixture(autouse=True)
def _no_warning(notices):
    yield
    assert not notices()


def stepper(watcher, model, optimizer, own=lambda inputs: {}, call=None):
    """Each call trains a step, and gives its number and what `own` makes of the batch."""

    def step():
        inputs = batch()
        before = own(inputs)
        train(
            model, optimizer, 1, call=lambda model: model(inputs) if call is None else call(inputs)
        )
        values = {f"weights/{name}": p for name, p in model.named_parameters()}
        values |= {f"gradients/{name}": p.grad for name, p in model.named_parameters()}
        values = {name: value for name, value in (values | before).items() if value is not None}
        return watcher.step, {
            n: v.detach().to_dense().double().numpy().copy() for n, v in values.items()
        }

    return step


def test_weights_gradients_and_activations_are_the_trainers_own(tmp_path, audience):
    model = Net()

    @torch.no_grad()
    def own(inputs):
        # The next op overwrites the output of `fc`.
        return {"activations/first.fc": model.first.fc(inputs), "activations/output": model(inputs)}

    with watch(model, tmp_path) as watcher:
        step = stepper(watcher, model, sgd(model), own)
        names = ["weights/head.weight", "gradients/first.fc.weight"]
        tiles = audience.check([*names, "activations/first.fc", "activations/output"], step)
        assert tiles["activations/first.fc"]["stats"]["min"] < 0
        audience.check(["weights/head.bias"], step)
        assert not any(part._forward_hooks or part._forward_pre_hooks for part in model.modules())
    assert_nothing_is_hooked(model)
    parameters = ["first.fc.weight", "first.fc.bias", "head.weight", "head.bias"]
    modules = ["first", "first.fc", "first.act", "middle", "head", "output"]
    assert list(audience.tensors()) == [
        *(f"weights/{name}" for name in parameters),
        *(f"gradients/{name}" for name in parameters),
        *(f"activations/{name}" for name in modules),
    ]
    assert audience.tensors()["weights/head.weight"]["shape"] == [2, 8]
    audience.wait_until_finished(watcher.step)


def test_unwatched_steps_have_no_hook_and_call_no_function(tmp_path, audience):
    model, calls = Net(), []
    with watch(model, tmp_path, trace_at=None) as watcher:
        watcher.publish("mine", lambda: calls.append(1) or torch.arange(6.0).reshape(2, 3))
        step = stepper(watcher, model, sgd(model))
        audience.check(["gradients/head.bias"], step)
        assert_nothing_is_hooked(model)
        assert not calls
        assert audience.watch(["mine"], step)["mine"]["stats"]["mean"] == 2.5


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float64], ids=str)
def test_a_tensor_keeps_its_type(tmp_path, audience, dtype):
    model = Net().to(dtype)
    own = torch.no_grad()(lambda inputs: {"activations/output": model(inputs.to(dtype))})
    with watch(model, tmp_path) as watcher:
        step = stepper(watcher, model, sgd(model), own, lambda inputs: model(inputs.to(dtype)))
        names = ["weights/head.weight", "gradients/head.weight", "activations/output"]
        tiles = audience.check(names, step)
    assert {tile["dtype"] for tile in tiles.values()} == {str(dtype).removeprefix("torch.")}


def test_a_sparse_gradient_is_shown_in_its_rows(tmp_path, audience):
    model = nn.Embedding(6, 3, sparse=True)
    with watch(model, tmp_path) as watcher:
        step = stepper(watcher, model, sgd(model), call=lambda _: model(torch.tensor([4, 1, 4])))
        tiles = audience.check(["gradients/weight"], step)
    assert tiles["gradients/weight"]["stats"]["zeros"] == 4 * 3


class Awkward(nn.Module):
    def __init__(self):
        super().__init__()
        self.frozen = nn.Linear(8, 8).requires_grad_(False)
        self.recurrent = nn.GRU(8, 8)
        self.recomputed = nn.Linear(8, 8)
        self.unused = nn.Linear(8, 8)
        self.drop = nn.Dropout()

    def forward(self, x):
        with torch.no_grad():
            x = self.frozen(x)
        return self.drop(checkpoint(self.recomputed, self.recurrent(x)[0], use_reentrant=True))


def test_an_evaluation_is_passed_over_and_what_is_missing_is_explained(tmp_path, audience):
    model = Awkward()

    def own(inputs):
        model.eval()
        with torch.no_grad():
            model(batch())
        model(batch())
        model.train()
        twin = copy.deepcopy(model)
        frozen = twin.frozen(inputs)
        recurrent = twin.recurrent(frozen)[0]
        outputs = {
            "frozen": frozen,
            "recurrent": recurrent,
            "recomputed": twin.recomputed(recurrent),
        }
        return {f"activations/{name}": output for name, output in outputs.items()}

    with watch(model, tmp_path) as watcher:
        step = stepper(watcher, model, sgd(model), own)
        audience.check([f"activations/{n}" for n in ("frozen", "recurrent", "recomputed")], step)
        tiles = audience.watch(["activations/unused", "gradients/unused.bias"], step)
    assert "did not call the module" in tiles["activations/unused"]["problem"]
    assert "no gradient" in tiles["gradients/unused.bias"]["problem"]
    assert "gradients/frozen.weight" not in audience.tensors()


def test_results_are_the_same_to_the_bit(tmp_path, audience):
    def start():
        torch.manual_seed(1)
        model = Awkward()
        return model, torch.optim.AdamW(model.parameters())

    model, optimizer = start()
    with watch(model, tmp_path, trace_every=2) as watcher:
        step = stepper(watcher, model, optimizer)
        step()
        audience.watch(list(audience.tensors()), step, frames=3)
    watched = {**model.state_dict(), "random": torch.get_rng_state()}
    model, optimizer = start()
    train(model, optimizer, watcher.step)
    plain = {**model.state_dict(), "random": torch.get_rng_state()}
    torch.testing.assert_close(watched, plain, rtol=0, atol=0)


def test_a_trace_does_not_see_the_copying(tmp_path, audience):
    model = Net()
    with watch(model, tmp_path, trace_every=1) as watcher:
        step = stepper(watcher, model, sgd(model))
        step()
        audience.watch(["activations/first.fc"], step, frames=2)
    assert not [name for name in edges(tmp_path) if "detach" in name]


def test_a_compiled_model_says_why_it_has_no_activations(tmp_path, audience):
    torch.compiler.reset()
    model, graphs = Net(), []
    compiled = torch.compile(model, backend=lambda graph, _: graphs.append(graph) or graph.forward)
    with watch(compiled, tmp_path, trace_at=None) as watcher:
        step = stepper(watcher, model, sgd(model), call=compiled)
        audience.check(["weights/head.weight", "gradients/head.weight"], step)
        tiles = audience.watch(["activations/head"], step)
    assert "torch.compile" in tiles["activations/head"]["problem"]
    assert len(graphs) == 1


def test_other_compiled_code_is_not_compiled_again_for_each_frame(tmp_path, audience):
    torch.compiler.reset()
    model, graphs = Net(), []
    teacher = torch.compile(Net(), backend=lambda graph, _: graphs.append(graph) or graph.forward)
    with warnings.catch_warnings(), watch(model, tmp_path, trace_at=None) as watcher:
        warnings.filterwarnings("error", ".*global hooks")
        step = stepper(watcher, model, sgd(model), call=lambda x: model(x) - teacher(x))
        tiles = audience.watch(["activations/head"], step, frames=4)
    assert tiles["activations/head"]["shape"] == [4, 2]
    assert len(graphs) == 1


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_of_a_scripted_part_only_the_output_is_seen(tmp_path, audience):
    model = Net(torch.jit.script(nn.Sequential(nn.Tanh())))
    with watch(model, tmp_path) as watcher:
        step = stepper(watcher, model, sgd(model))
        tiles = audience.watch(["activations/middle", "activations/middle.0"], step)
    assert tiles["activations/middle"]["shape"] == [4, 8]
    assert "TorchScript" in tiles["activations/middle.0"]["problem"]


def test_a_failure_warns_once_and_the_rest_is_shown(tmp_path, audience, caplog, notices):
    class Secretive(dict):
        def items(self):
            raise RuntimeError("no telling")

    class Boxing(nn.Linear):
        def forward(self, x):
            return Secretive(out=super().forward(x))

    model = Boxing(8, 2)
    with watch(model, tmp_path, trace_at=None) as watcher:
        step = stepper(watcher, model, sgd(model), call=lambda inputs: model(inputs)["out"])
        tiles = audience.watch(["activations/output", "weights/bias"], step, frames=3)
    assert tiles["activations/output"]["problem"]
    assert tiles["weights/bias"]["stats"]["count"] == 2
    (message,) = notices()
    assert "Could not show live tensors: RuntimeError: no telling" in message
    caplog.clear()
