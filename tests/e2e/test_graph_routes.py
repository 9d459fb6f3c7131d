"""The graph as the page gets it, also while it is being logged."""

import pytest
from tensorboard.compat.proto.graph_pb2 import GraphDef

from events import append, bytes_field, event, scalars, write_run
from graph_events import CPU0, graph_bytes, graph_event, node, ran, trace_event
from graph_protos import logged_graph, logged_traces, ops_by_name, producer
from graphs import ESTIMATOR, PLACEMENT, SOURCES, STATUSES, Report, ServedGraph, listed
from program import wait_for

MODEL, OPTIMIZER, SAVER, INITIALIZER, SUMMARY = range(5)


@pytest.fixture
def estimator(serve):
    return ServedGraph(serve(ESTIMATOR), run=".")


def test_the_structure_has_the_logged_nodes_and_their_inputs_in_order(estimator):
    def slot(spelling):
        return -1 if spelling.startswith("^") else int(spelling.partition(":")[2] or 0)

    graph, ops = logged_graph(ESTIMATOR), estimator.structure["ops"]
    assert {name: ops[op] for name, op in estimator.column("op").items()} == ops_by_name(graph)
    expected = [(producer(text), n.name, slot(text)) for n in graph.node for text in n.input]
    assert sorted(estimator.edges(), key=lambda e: e[1]) == sorted(expected, key=lambda e: e[1])
    assert [trace["tag"] for trace in estimator.structure["traces"]] == list(
        logged_traces(ESTIMATOR)
    )


def test_a_node_lies_in_its_scope_and_a_scope_follows_its_parent(estimator):
    scopes = estimator.structure["scopes"]
    assert (scopes["name"][0], scopes["parent"][0]) == ("", -1)
    for index, (name, parent) in enumerate(zip(scopes["name"], scopes["parent"], strict=True)):
        assert index == 0 or (parent < index and scopes["name"][parent] == name.rpartition("/")[0])
    for name, scope in estimator.column("scope").items():
        assert scopes["name"][scope] == (
            name if name in scopes["name"] else name.rpartition("/")[0]
        )


def test_plumbing_is_told_from_the_model(estimator):
    roles, ops = estimator.column("role"), ops_by_name(logged_graph(ESTIMATOR))

    def roles_of(is_wanted):
        return {role for name, role in roles.items() if is_wanted(name)}

    assert {roles[name] for name in ("conv/Conv2D", "hidden/MatMul", "logits/BiasAdd")} == {MODEL}
    assert roles["conv/kernel"] == MODEL
    assert roles_of(lambda name: name.startswith("gradients/")) == {OPTIMIZER}
    assert roles_of(lambda name: ops[name].startswith("Apply")) == {OPTIMIZER}
    assert roles_of(lambda name: name.startswith("save/")) == {SAVER}
    assert roles_of(lambda name: name.startswith("conv/kernel/Initializer/")) == {INITIALIZER}
    assert roles_of(lambda name: ops[name].endswith("Summary")) == {SUMMARY}


def test_plumbing_is_named_after_what_it_serves(estimator):
    roles = estimator.column("role")
    assert {roles[name] for name in ("AsString", "StringJoin", "truediv")} == {SUMMARY}
    assert roles["IteratorToStringHandle"] == INITIALIZER


def test_a_loss_behind_a_loop_is_the_models(serve):
    roles = ServedGraph(serve(PLACEMENT / "control-flow")).column("role")
    assert (roles["while/Exit_1"], roles["loss"]) == (MODEL, MODEL)


def test_shapes_and_attributes_read_as_text(estimator):
    [conv] = [n for n in logged_graph(ESTIMATOR).node if n.name == "conv/Conv2D"]
    [shape] = conv.attr["_output_shapes"].list.shape
    sizes = ["?" if dim.size < 0 else str(dim.size) for dim in shape.dim]
    assert estimator.column("shapes")[conv.name] == ["\N{MULTIPLICATION SIGN}".join(sizes)]
    assert estimator.column("shapes")["global_step"] == ["scalar"]
    attributes = estimator.attributes(conv.name)
    assert attributes["strides"] == "[1, 1, 1, 1]"
    assert attributes["T"] == "float32"
    assert conv.attr["padding"].s.decode() in attributes["padding"]


def test_a_long_attribute_is_cut_short(tmp_path, serve):
    graph = GraphDef(node=[node("a", "Const")])
    graph.node[0].attr["note"].s = b"start" + b"x" * 1_000_000
    (tmp_path / "model.pb").write_bytes(graph.SerializeToString())
    value = ServedGraph(serve(tmp_path / "model.pb")).attributes("a")["note"]
    assert "start" in value
    assert len(value) < 10_000


def test_the_page_and_the_command_agree(estimator):
    analysis, report = estimator.analysis("step_6"), Report(ESTIMATOR, "--trace", "step_6")
    assert analysis["version"] == estimator.structure["version"] == estimator.entry["version"]
    columns, devices = analysis["nodes"], [*(d["name"] for d in analysis["devices"]), None]
    for index, name in enumerate(estimator.names):
        found = report.nodes[name]
        assert devices[columns["device"][index]] == found["device"]
        assert SOURCES[columns["source"][index]] == found["device_source"]
        assert STATUSES[columns["status"][index]] == found["status"]
        assert all(columns[key][index] == (found[key] or 0) for key in ("micros", "bytes", "count"))
    assert set(estimator.analysis()["nodes"]["status"]) == {-1}


def test_notes_tell_what_a_node_ran_as_and_who_did_its_work(serve):
    graph = ServedGraph(serve(PLACEMENT), run="rewritten")
    notes = {graph.names[note["node"]]: note for note in graph.analysis("trace_only")["notes"]}
    assert (notes["conv/conv2d"]["rewrite"], notes["conv/conv2d"]["by"]) == ("fused", "conv/relu")
    assert notes["conv/relu"]["ran_as"] == "_FusedConv2D"
    assert notes["conv/relu"]["shapes"] == ["\N{MULTIPLICATION SIGN}".join("2662")]


def test_ids_are_the_same_in_another_server(serve):
    first, second = ([entry["id"] for entry in listed(serve(PLACEMENT))] for _ in range(2))
    assert first == second
    assert len(set(first)) == 5


@pytest.mark.parametrize(
    ("route", "query", "status"),
    [
        ("structure", {"graph": "absent"}, 404),
        ("analysis", {"trace": "absent"}, 404),
        ("node", {"node": 1}, 404),
        ("node", {"node": "first"}, 400),
        ("node", {}, 400),
    ],
)
def test_a_wrong_request_is_refused(logs, serve, route, query, status):
    write_run(logs, graph_event(node("a", "Const")))
    server = serve(logs)
    [entry] = listed(server)
    assert server.request(f"/api/graph/{route}", **{"graph": entry["id"], **query}).status == status


def test_a_graph_that_cannot_be_decoded_gives_the_reason(logs, serve):
    write_run(logs, event(bytes_field(4, b"\x0a\x7fcut short")))
    server = serve(logs)
    [entry] = listed(server)
    reply = server.request("/api/graph/structure", graph=entry["id"])
    assert reply.status == 422
    assert reply.body


def test_a_graph_a_trace_and_a_newer_graph_arrive_in_a_running_server(logs, follow):
    path = write_run(logs / "run", scalars([1]))
    server = follow(logs)
    assert not server.json("/api/catalog")["has_graphs"]

    def arrival(record):
        before, revision = listed(server), server.json("/api/catalog")["catalog_revision"]
        with server.event_stream() as stream:
            append(path, record)
            next(event for event in stream if event["catalog_revision"] > revision)
        assert listed(server) != before
        return ServedGraph(server)

    assert arrival(graph_event(node("a", "Const"))).names == ["a"]
    assert server.json("/api/catalog")["has_graphs"]
    traced = arrival(trace_event("step", {CPU0: [ran("a", 7)]}))
    assert traced.analysis("step")["nodes"]["micros"] == [7]
    grown = arrival(graph_event(node("a", "Const"), node("b", "Neg", "a")))
    assert grown.analysis("step")["nodes"]["micros"] == [7, 0]


def test_a_graph_file_that_is_replaced_is_read_again(logs, follow):
    path, new = logs / "model.pb", logs / "new.tmp"
    path.write_bytes(graph_bytes(node("old", "Const")))
    server = follow(path)
    assert ServedGraph(server).names == ["old"]
    new.write_bytes(graph_bytes(node("newer", "Const")))
    new.rename(path)
    wait_for(lambda: ServedGraph(server).names, ["newer"])
