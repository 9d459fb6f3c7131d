"""Small files that describe graphs and traces far larger than themselves."""

import json

import pytest

from events import bytes_field, event, scalar, write_run
from graph_events import CPU0, graph_bytes, graph_event, node, ran, trace_event
from graphs import Report, refusal
from program import codes, doctor, exported_points

MOST_DEVICES = 16_384


def doubling_calls(name, levels):
    """Each function calls the next one twice."""
    functions = (
        f'function {{ signature {{ name: "f{level}" }}'
        + "".join(f' node_def {{ name: "{name}{side}" op: "f{level + 1}" }}' for side in "01")
        + " }"
        for level in range(levels)
    )
    return f'node {{ name: "call" op: "f0" }} library {{ {" ".join(functions)} }}'


def test_calls_are_opened_only_as_far_as_their_file_can_pay_for(tmp_path):
    path = tmp_path / "graph.pbtxt"
    path.write_text(doubling_calls("n", 8))
    assert len(Report(path).nodes) == 2**9 - 1
    assert "graph-cut-short" not in codes(doctor(path))

    # Half a million nodes, whose names would take 3 GB.
    path.write_text(doubling_calls("n" * 100, 18))
    assert "graph-cut-short" in codes(doctor(path))


@pytest.mark.parametrize("calls", [1000, 1001])
def test_calls_are_opened_up_to_a_million_nodes(tmp_path, calls):
    body = "".join(f'node_def {{ name: "{number}" op: "A" }}' for number in range(1000))
    nodes = "".join(f'node {{ name: "{number}" op: "f" }}' for number in range(calls))
    # So large a file can pay for the copies.
    ballast = f'node {{ name: "c" op: "Const" attr {{ value {{ s: "{"a" * 2**20}" }} }} }}'
    path = tmp_path / "graph.pbtxt"
    path.write_text(
        f'{nodes} {ballast} library {{ function {{ signature {{ name: "f" }} {body} }} }}'
    )
    found = codes(doctor(path, "--memory-limit", "8G"))
    assert found == (["graph-cut-short"] if calls > 1000 else [])


def models_that_double_their_inputs():
    model = {"name": "m", "class_name": "Dense", "config": {}}
    for _ in range(50):
        config = {"layers": [model], "input_layers": [["m", 0, 0]] * 2, "output_layers": []}
        model = {"name": "m", "class_name": "Functional", "config": config}
    return model


def many_layers_under_a_long_name():
    return {"class_name": "Sequential", "config": {"name": "n" * 20_000, "layers": [{}] * 20_000}}


@pytest.mark.parametrize("model", [models_that_double_their_inputs, many_layers_under_a_long_name])
def test_a_keras_model_that_would_fill_the_memory_is_refused(tmp_path, model):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(model()))
    assert "far more memory than any real model's" in refusal(path)


@pytest.mark.parametrize("opening", ["{ x ", "[", "[{ x: "])
def test_unknown_fields_of_a_text_graph_cannot_nest_without_end(tmp_path, opening):
    path = tmp_path / "graph.pbtxt"
    path.write_text("node { x: " + opening * 200_000)
    assert "too deep" in refusal(path)


def test_a_graph_with_too_many_devices_is_refused(tmp_path):
    path = tmp_path / "graph.pb"
    nodes = (node(f"n{i}", "NoOp", device=f"/gpu:{i}") for i in range(MOST_DEVICES + 1))
    path.write_bytes(graph_bytes(*nodes))
    assert f"over {MOST_DEVICES} devices" in refusal(path)


def test_a_trace_with_too_many_devices_is_refused(logs):
    devices = {f"/gpu:{i}": [] for i in range(MOST_DEVICES)} | {CPU0: [ran("a", 1)]}
    write_run(logs, graph_event(node("a", "Const")), trace_event("step", devices))
    assert f"over {MOST_DEVICES} devices" in refusal(logs)


def test_an_event_of_over_a_million_values_is_skipped(logs):
    empty_values = bytes_field(1, b"") * (2**20 + 1)
    write_run(logs, event(bytes_field(5, empty_values)), scalar(1, 2.0))
    assert "bad-event" in codes(doctor(logs))
    assert len(exported_points(logs)) == 1
