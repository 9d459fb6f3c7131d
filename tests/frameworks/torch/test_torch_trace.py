"""The measured graph."""

import time

import pytest
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

from program import codes, doctor
from tensorglass.torch import watch
from watched import Block, Net, batch, costliest, edges, load, nodes, records, sgd, train

# Far beyond what any op of these models takes, even on a busy machine.
PLANTED_SECONDS = 0.4


@pytest.fixture(autouse=True)
def _no_warnings(notices):
    yield
    assert not notices()


def trace(model, folder, **how):
    with watch(model, folder, trace_at=1):
        train(model, sgd(model), 1, **how)


class Calling(nn.Module):
    def __init__(self, forward, **parts):
        super().__init__()
        self.function = forward
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, x):
        return self.function(self, x)


class Slow(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x * 2

    @staticmethod
    def backward(context, gradient):
        time.sleep(PLANTED_SECONDS)
        return gradient * 2


def test_edges_follow_the_data_through_functions(tmp_path):
    trace(Net(), tmp_path)
    graph, fc = edges(tmp_path), "Net/Block[first]/Linear[fc]"
    assert graph[f"{fc}/linear"] == ["input/features", f"{fc}/weight", f"{fc}/bias"]
    assert graph["Net/Block[first]/ReLU[act]/relu"] == [f"{fc}/linear"]
    assert graph["Net/Block[first]/add"] == ["input/features", "Net/Block[first]/ReLU[act]/relu"]
    assert graph["Net/Tanh[middle]/tanh"] == ["Net/Block[first]/add"]
    assert graph["output/output"] == ["Net/Linear[head]/linear"]
    (head,) = [n for n in load(tmp_path).Graph().node if n.name == "Net/Linear[head]/linear"]
    assert [axis.size for axis in head.attr["_output_shapes"].list.shape[0].dim] == [4, 2]


def test_every_node_is_measured_and_the_doctor_is_content(tmp_path):
    trace(Net(), tmp_path)
    assert {(n["status"], n["device_source"], n["device"]) for n in nodes(tmp_path).values()} == {
        ("ran", "measured", "/job:localhost/replica:0/task:0/device:CPU:0")
    }
    assert doctor(tmp_path) == []


def test_memory_is_what_an_op_allocated(tmp_path):
    middle = Calling(lambda self, x: nn.functional.max_pool1d(x.view(4, 1, 8), 1)[:, 0])
    trace(Net(middle), tmp_path)
    allocated = {name: node["bytes"] for name, node in nodes(tmp_path).items()}
    assert allocated["Net/Block[first]/Linear[fc]/linear"] == 4 * 8 * 4
    assert allocated["Net/Block[first]/ReLU[act]/relu"] == 0
    assert allocated["Net/Calling[middle]/view"] == 0
    # With the indices, of eight bytes each, that it keeps for the backward pass.
    assert allocated["Net/Calling[middle]/max_pool1d"] == 4 * 8 * (4 + 8)
    # The gradients of its input, weight and bias.
    assert allocated["Net/Linear[head]/linear.backward"] == (4 * 8 + 2 * 8 + 2) * 4


@pytest.mark.parametrize(
    ("forward", "name"),
    [
        (lambda self, x: time.sleep(PLANTED_SECONDS) or x.tanh(), "tanh"),
        (lambda self, x: time.sleep(PLANTED_SECONDS) or x, "Calling"),
        (lambda self, x: Slow.apply(x), "Slow.backward"),
    ],
)
def test_a_slow_module_is_the_costliest_and_counts_once(tmp_path, forward, name):
    model = Net(nn.Sequential(Calling(forward)))
    started = time.perf_counter()
    trace(model, tmp_path)
    elapsed = time.perf_counter() - started
    slowest = costliest(tmp_path)
    assert slowest["name"] == f"Net/Sequential[middle]/Calling[0]/{name}"
    total = sum(record.all_end_rel_micros for record in records(tmp_path, "step_1"))
    assert PLANTED_SECONDS * 1e6 <= slowest["micros"] <= total <= elapsed * 1e6


def test_a_module_that_is_called_twice_has_two_scopes_and_one_weight(tmp_path):
    trace(Calling(lambda self, x: self.fc(self.fc(x)), fc=nn.Linear(8, 8, bias=False)), tmp_path)
    assert edges(tmp_path)["Calling/Linear[fc]_1/linear"] == [
        "Calling/Linear[fc]/linear",
        "Calling/Linear[fc]/weight",
    ]


def test_changes_in_place_and_several_results(tmp_path):
    def forward(self, x):
        left, right = self.fc(x).chunk(2, dim=1)
        both = torch.zeros(4, 8)
        both[:, :4] = right
        both[:, 4:].add_(left)
        return both.exp()

    trace(Calling(forward, fc=nn.Linear(8, 8)), tmp_path)
    graph = edges(tmp_path)
    assert graph["Calling/setitem"] == ["Calling/zeros", "Calling/chunk:1"]
    assert graph["Calling/add_"] == ["Calling/getitem", "Calling/chunk"]
    assert graph["Calling/exp"] == ["Calling/add_"]


def test_nested_and_keyword_arguments_are_named(tmp_path):
    class Nested(nn.Linear):
        def forward(self, sample, *, mask):
            return {"logits": super().forward(sample["a/b"] + sample["pair"][1]) * mask}

    def call(model):
        return model({"a/b": batch(), "pair": (3, batch())}, mask=batch())["logits"]

    trace(Nested(8, 8), tmp_path, call=call)
    graph = edges(tmp_path)
    assert graph["Nested/add"] == ["input/sample.a_b", "input/sample.pair.1"]
    assert graph["Nested/mul"] == ["Nested/linear", "input/mask"]
    assert graph["output/output.logits"] == ["Nested/mul"]


def test_parts_that_are_called_one_by_one_stay_connected(tmp_path):
    model = nn.ModuleDict({"encoder": nn.Linear(8, 8), "decoder": nn.Linear(8, 2)})
    trace(model, tmp_path, call=lambda model: model.decoder(model.encoder(batch()).sin()))
    graph = edges(tmp_path)
    assert graph["ModuleDict/Linear[decoder]/linear"][0] == "ModuleDict/Sin"
    assert graph["ModuleDict/Sin"] == ["ModuleDict/Linear[encoder]/linear"]


def test_accumulated_passes_add_up_and_evaluations_do_not(tmp_path):
    def call(model):
        with torch.no_grad():
            model(batch())
        model(batch())
        model(batch()).sum().backward()
        return model(batch())

    trace(Net(), tmp_path, call=call)
    names = [record.node_name for record in records(tmp_path, "step_1")]
    assert (
        names.count("Net/Tanh[middle]/tanh") == names.count("Net/Tanh[middle]/tanh.backward") == 2
    )


@pytest.mark.parametrize("is_reentrant", [False, True])
def test_a_recomputation_is_charged_to_its_own_module(tmp_path, is_reentrant):
    slow = Calling(lambda self, x: time.sleep(PLANTED_SECONDS / 2) or x.tanh())
    middle = Calling(
        lambda self, x: checkpoint(self.inner, x, use_reentrant=is_reentrant),
        inner=nn.Sequential(slow, Block()),
    )
    trace(Net(middle), tmp_path)
    report, inner = nodes(tmp_path), "Net/Calling[middle]/Sequential[inner]"
    assert report[f"{inner}/Calling[0]/tanh"]["micros"] >= PLANTED_SECONDS * 1e6
    assert report[f"{inner}/Block[1]/Linear[fc]/linear.backward"]["status"] == "ran"
    assert {node["status"] for node in report.values()} == {"ran"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_scripted_part_is_one_op(tmp_path):
    trace(Net(torch.jit.script(Block())), tmp_path)
    scope = "Net/Block[middle]"
    assert edges(tmp_path)[f"{scope}/Block"] == [
        "Net/Block[first]/add",
        f"{scope}/fc.weight",
        f"{scope}/fc.bias",
    ]
    assert nodes(tmp_path)[f"{scope}/Block.backward"]["status"] == "ran"


def test_a_branch_that_a_step_left_out_did_not_run(tmp_path):
    turns = iter([True, False])
    model = Net(Calling(lambda self, x: x.sin() if next(turns) else x.cos()))
    with watch(model, tmp_path, trace_at=[1, 2]):
        train(model, sgd(model), 2)
    report = nodes(tmp_path, "--trace", "step_1")
    assert report["Net/Calling[middle]/sin"]["status"] == "ran"
    assert report["Net/Calling[middle]/cos"]["status"] == "not_run"


def test_two_models_are_traced_in_the_same_step(tmp_path):
    generator, critic = Block(), Net()
    both = nn.Sequential(generator, critic)
    with watch(generator, tmp_path, run="generator"), watch(critic, tmp_path, run="critic"):
        train(both, sgd(both))
    assert edges(tmp_path / "generator")["output/output"] == ["Block/add"]
    assert edges(tmp_path / "critic")["Net/Block[first]/add"][0] == "input/features"
    for run in ("generator", "critic"):
        assert {node["status"] for node in nodes(tmp_path / run).values()} == {"ran"}


def test_the_traces_of_an_edited_model_are_set_apart(tmp_path):
    trace(Net(), tmp_path)
    trace(Net(nn.Sigmoid()), tmp_path)
    assert codes(doctor(tmp_path)).count("trace-of-earlier-graph") == 1
