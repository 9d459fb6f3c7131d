"""Each node's device, and how it is known."""

import pytest

from events import write_run
from graph_events import CPU0, CPU1, GPU0, graph_event, node, ran, trace_event
from graph_protos import logged_devices, logged_graph, logged_traces, ops_by_name, recorded_devices
from graphs import PLACEMENT, SESSION, Report, ServedGraph, copy_events

RUNS = [*sorted(PLACEMENT.iterdir()), SESSION]
each_trace = pytest.mark.parametrize(
    ("run", "tag"),
    [pytest.param(run, tag, id=f"{run.name}-{tag}") for run in RUNS for tag in logged_traces(run)],
)


@each_trace
def test_without_the_log_every_device_given_as_known_agrees_with_it(logs, run, tag):
    report, truth = Report(copy_events(run, logs), "--trace", tag), logged_devices(run)
    known = report.where("device_source", "measured", "partition", "inferred")
    assert {name: report.nodes[name]["device"] for name in known} == {n: truth[n] for n in known}
    assert report.where("device_source", "log") == set()

    recorded = recorded_devices(logged_traces(run)[tag], ops_by_name(logged_graph(run)))
    assert recorded
    for name, device in recorded.items():
        assert report.placement(name) == (device, "measured")


@each_trace
def test_with_the_log_every_node_has_its_true_device(run, tag):
    report, truth = Report(run, "--trace", tag), logged_devices(run)
    assert report.nodes.keys() >= ops_by_name(logged_graph(run)).keys()
    # A function's arguments are drawn as nodes, but are no ops and have no place.
    arguments = report.where("op", "_Arg")
    assert report.column("device") == {
        name: None if name in arguments else truth[name] for name in report.nodes
    }
    assert report.where("device_source", "inferred", "requested", "unknown") == arguments


def test_a_partition_graph_places_a_node_that_did_not_run(logs):
    copy_events(PLACEMENT / "control-flow", logs)
    report = Report(logs, "--trace", "with_partitions")
    assert report.placement("cond/not_taken") == (CPU0, "partition")


@pytest.mark.parametrize("tag", ["trace_only", "with_partitions"])
def test_a_node_that_was_rewritten_takes_the_device_that_did_its_work(logs, tag):
    report = Report(copy_events(PLACEMENT / "rewritten", logs), "--trace", tag)
    expected = {"conv/conv2d": CPU0, "conv/bias_add": CPU0, "twin_a": CPU1, "sum/ab": CPU1}
    for name, device in expected.items():
        assert report.placement(name) == (device, "inferred")


def test_colocation_with_a_node_that_ran_gives_the_device(logs):
    nodes = [node("w", "VariableV2"), node("w/Assign", "Assign", "w", colocated_with="w")]
    write_run(logs, graph_event(*nodes), trace_event("step", {CPU1: [ran("w", 3)]}))
    assert Report(logs).placement("w/Assign") == (CPU1, "inferred")


def test_a_request_is_never_given_as_a_fact(logs):
    write_run(
        logs,
        graph_event(
            node("whole", "Const", device=GPU0),
            node("partial", "Const", device="/job:ps/task:1"),
            node("follower", "Neg", "whole", colocated_with="whole"),
            node("free", "Const"),
        ),
    )
    report = Report(logs)
    assert report.placement("whole") == (GPU0, "requested")
    assert report.placement("partial") == ("/job:ps/task:1", "requested")
    assert report.placement("free") == (None, "unknown")
    assert report.nodes["follower"]["device_source"] in {"requested", "unknown"}
    assert set(report.column("request_honoured").values()) == {None}
    assert not any(device["used"] for device in report.json["devices"])


def test_a_request_that_was_not_honoured_is_flagged():
    report = Report(PLACEMENT / "placed")
    requests = {n.name: n.device or None for n in logged_graph(PLACEMENT / "placed").node}
    assert report.column("requested_device") == requests
    assert report.placement("asks_for_gpu") == (CPU0, "measured")
    for name, request in requests.items():
        honoured = request and report.nodes[name]["device"].endswith(request)
        assert report.nodes[name]["request_honoured"] == honoured, name
    assert len(report.where("device", CPU1)) == 14


@pytest.mark.parametrize(
    ("request_", "honoured"),
    [
        ("/cpu:1", True),
        ("/device:CPU:*", True),
        ("/job:localhost", True),
        (CPU1, True),
        ("/cpu:0", False),
        ("/gpu:1", False),
        ("/job:localhost/task:1", False),
        ("/job:ps/device:CPU:1", False),
    ],
)
def test_a_partial_request_is_judged_by_the_parts_it_names(logs, request_, honoured):
    graph = graph_event(node("a", "Const", device=request_))
    write_run(logs, graph, trace_event("step", {CPU1: [ran("a", 3)]}))
    assert Report(logs).nodes["a"]["request_honoured"] is honoured


def test_the_page_is_told_of_crossing_edges_and_unhonoured_requests(serve):
    graph = ServedGraph(serve(PLACEMENT), run="placed")
    analysis, truth = graph.analysis("trace_only"), logged_devices(PLACEMENT / "placed")
    crossing = [i for i, (a, b, _) in enumerate(graph.edges()) if truth[a] != truth[b]]
    assert crossing
    assert sorted(analysis["crossing_edges"]) == crossing
    unhonoured = {graph.names[index] for index in analysis["unhonoured"]}
    assert unhonoured == {"asks_for_gpu", "asks_for_gpu/y"}


def test_an_edge_between_mere_requests_is_not_said_to_cross(logs, serve):
    write_run(
        logs, graph_event(node("a", "Const", device=CPU0), node("b", "Neg", "a", device=GPU0))
    )
    assert ServedGraph(serve(logs)).analysis()["crossing_edges"] == []
