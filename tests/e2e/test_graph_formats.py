"""Every form in which a graph is stored, as the real frameworks wrote it."""

import itertools
import shutil

import pytest
from google.protobuf import text_format
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef

from events import START, write_run
from graph_events import graph_event, node
from graph_protos import logged_graph, ops_by_name, producer
from graphs import DISTRIBUTED, ESTIMATOR, FIXTURES, FROZEN, SESSION, Report, ServedGraph, listed
from program import CORPUS, doctor, problems

TF2 = FIXTURES / "tensorflow-2.19"


def links(graph):
    return {(producer(spelling), node.name) for node in graph.node for spelling in node.input}


def reaches(links, start, goal):
    reached = {start}
    while new := {target for source, target in links if source in reached} - reached:
        reached |= new
    return goal in reached


@pytest.mark.parametrize(
    ("run", "count"), [(ESTIMATOR, 462), (DISTRIBUTED, 288)], ids=["local", "cluster"]
)
def test_the_last_graph_of_an_event_file_is_the_runs(run, count):
    ops = Report(run).column("op")
    assert len(ops) == count
    assert ops == ops_by_name(logged_graph(run))


def test_the_graph_of_a_later_event_file_replaces_an_earlier_one(logs):
    write_run(logs, graph_event(node("old", "Const")), name="events.out.tfevents.9.h")
    new = graph_event(node("new", "Const"))
    write_run(logs, new, name="events.out.tfevents.10.h", time=START + 9)
    assert list(Report(logs).nodes) == ["new"]


@pytest.mark.parametrize(
    "path",
    [ESTIMATOR / "graph.pbtxt", DISTRIBUTED / "graph.pbtxt", *sorted(FROZEN.iterdir())],
    ids=lambda path: f"{path.parent.name}-{path.name}",
)
def test_a_graph_file_opens_directly(path, serve):
    if path.suffix == ".pb":
        graph = GraphDef.FromString(path.read_bytes())
    else:
        graph = text_format.Parse(path.read_text(), GraphDef())
    assert Report(path).column("op") == ops_by_name(graph)
    served = ServedGraph(serve(path))
    assert served.entry.items() >= {"run": None, "name": path.name, "format": "file"}.items()
    assert served.links() == links(graph)


def test_the_text_and_binary_forms_have_the_same_attributes(serve):
    binary, text = (ServedGraph(serve(FROZEN / name)) for name in ("sound.pb", "sound.pbtxt"))
    assert "vocabulary" in text.names
    for name in binary.names:
        assert text.attributes(name) == binary.attributes(name)


def test_graph_files_in_a_folder_are_listed(serve):
    names = [entry["name"] for entry in listed(serve(FROZEN))]
    assert sorted(names) == sorted(path.name for path in FROZEN.iterdir())


def test_a_folder_with_only_an_estimators_text_graph_opens(logs):
    shutil.copy(ESTIMATOR / "graph.pbtxt", logs)
    assert Report(logs).nodes.keys() == Report(ESTIMATOR / "graph.pbtxt").nodes.keys()


@pytest.mark.parametrize("path", ["checkpoint/model.ckpt.meta", "meta-graph-event"])
def test_a_meta_graph_gives_the_graph_inside_it(path):
    meta = MetaGraphDef.FromString((SESSION.parent / "checkpoint/model.ckpt.meta").read_bytes())
    ops = Report(SESSION.parent / path).column("op")
    assert ops.items() >= ops_by_name(meta.graph_def).items()
    assert ops == Report(SESSION).column("op")


@pytest.mark.parametrize(
    "path",
    [
        "saved-model",
        "saved-model/saved_model.pb",
        "saved-model-text",
        "saved-model-text/saved_model.pbtxt",
    ],
)
def test_a_saved_model_shows_the_model_from_its_input_to_its_output(path, serve):
    report = Report(TF2 / path)
    [features], [logits], [scores] = (
        [name for name in report.where("op", op) if name.endswith(leaf)]
        for op, leaf in [("Placeholder", "features"), ("MatMul", "logits"), ("Softmax", "scores")]
    )
    found = ServedGraph(serve(TF2 / path)).links()
    assert reaches(found, features, logits)
    assert (logits, scores) in found
    assert report.nodes[logits]["role"] == "model"
    assert {report.nodes[name]["role"] for name in report.where("op", "SaveV2")} == {"saver"}
    assert problems(doctor(TF2 / path)) == []


def test_a_function_trace_has_the_body_of_every_call():
    ops = Report(TF2 / "function", "--graph", "model").column("op")
    assert (
        ops.items()
        >= {
            "PartitionedCall/product": "MatMul",
            "PartitionedCall/PartitionedCall/squash": "Tanh",
            "PartitionedCall_1/product": "MatMul",
            "PartitionedCall_1/PartitionedCall/squash": "Tanh",
            "choose/then/choose/taken": "Sqrt",
            "choose/else/choose/not_taken": "Exp",
            "loop/cond/loop/Less": "Less",
            "loop/body/loop/round": "Cos",
        }.items()
    )


def test_data_flows_through_the_bodies_of_calls(serve):
    graph = ServedGraph(serve(TF2 / "function"))
    assert (graph.entry["format"], graph.entry["name"]) == ("function", "model")
    path = [
        "x",
        "PartitionedCall/PartitionedCall/squash",
        "PartitionedCall_1/product",
        "total",
        "choose/then/choose/taken",
        "loop/body/loop/round",
        "identity_RetVal",
    ]
    for source, target in itertools.pairwise(path):
        assert reaches(graph.links(), source, target), (source, target)
        assert not reaches(graph.links(), target, source), (source, target)
    assert graph.structure["missing_inputs"] == []


def test_eager_ops_do_not_hide_the_traced_functions(serve):
    run = TF2 / "eager-ops"
    assert [entry["name"] for entry in listed(serve(run))] == ["step", "step (earlier function 1)"]
    assert "Cos" in Report(run).column("op").values()
    assert "Sin" in Report(run, "--graph", "step (earlier function 1)").column("op").values()


def test_a_files_ending_may_be_in_capitals(tmp_path):
    shutil.copy(FIXTURES / "keras-3.16/model.json", tmp_path / "MODEL.JSON")
    assert Report(tmp_path / "MODEL.JSON").nodes == Report(FIXTURES / "keras-3.16/model.json").nodes


def test_of_many_function_graphs_under_one_tag_the_traced_one_is_shown():
    ops = Report(CORPUS / "logs/tf2-keras/traced").column("op")
    top_level = {name: op for name, op in ops.items() if "/" not in name}
    assert top_level == {
        "n": "_Arg",
        "Const": "Const",
        "while": "StatelessWhile",
        "Identity": "Identity",
        "identity_RetVal": "_Retval",
    }


@pytest.mark.parametrize("form", ["fit", "model.json"])
@pytest.mark.parametrize("keras", ["keras-2.15", "keras-3.16"])
def test_a_keras_model_has_its_nested_and_shared_layers_wired(serve, keras, form):
    layers = {
        "left": "InputLayer",
        "right": "InputLayer",
        "shared": "Dense",
        "join": "Concatenate",
        "encoder/features": "InputLayer",
        "encoder/hidden": "Dense",
        "encoder/skip": "Add",
        "head/dropout": "Dropout",
        "head/score": "Dense",
    }
    ops = Report(FIXTURES / keras / form).column("op")
    [head_input] = [name for name in ops if name.removeprefix("siamese/") not in layers]
    assert ops == {head_input: "InputLayer"} | {f"siamese/{n}": op for n, op in layers.items()}

    graph = ServedGraph(serve(FIXTURES / keras / form))
    assert graph.structure["dialect"] == "keras"
    wires = [
        ["left", "shared", "join", "encoder/features", "encoder/hidden", "encoder/skip"],
        ["right", "shared"],
        ["encoder/features", "encoder/skip", head_input.removeprefix("siamese/"), "head/dropout"],
        ["head/dropout", "head/score"],
    ]
    assert graph.links() == {
        (f"siamese/{a}", f"siamese/{b}") for wire in wires for a, b in itertools.pairwise(wire)
    }
    assert graph.column("shapes")["siamese/left"] == ["?\N{MULTIPLICATION SIGN}4"]
    assert graph.attributes("siamese/encoder/hidden")["units"] == "6"


def test_a_sequential_keras_model_is_a_chain(serve):
    graph = ServedGraph(serve(CORPUS / "logs/tf2-keras/fit"), format="keras")
    layers = [f"sequential/{name}" for name in ("input_layer", "hidden", "dropout", "logits")]
    assert graph.links() == set(itertools.pairwise(layers))


@pytest.mark.parametrize(
    "run", [CORPUS / "logs/torch/basics", FIXTURES / "pytorch-2.13/resnet"], ids=["2.10", "2.13"]
)
def test_a_pytorch_graph_has_its_ops_and_no_trace(run, serve):
    logged, report = logged_graph(run), Report(run)
    assert report.column("op") == ops_by_name(logged)
    assert report.tags() == []
    assert set(report.column("role").values()) == {"model"}
    graph = ServedGraph(serve(run), run=".")
    assert graph.structure["dialect"] == "pytorch"
    assert graph.links() == {link for link in links(logged) if link[0] in report.nodes}
