"""The diagnoses that a graph allows: each fires where it should, and nowhere else."""

import pytest

from events import append, bytes_field, event, histogram, scalars, write_run
from graph_events import CPU0, GPU0, graph_event, node, ran, tagged_event, trace_event
from graph_protos import logged_graph, logged_traces, upstream
from graphs import (
    CALLS,
    DISTRIBUTED,
    ESTIMATOR,
    FIXTURES,
    FROZEN,
    GRAPH_ONLY,
    PLACEMENT,
    SESSION,
    Report,
    ServedGraph,
)
from program import CORPUS, codes, doctor, problems, wait_for

UNOPTIMIZED = PLACEMENT / "placed-unoptimized"


def only(code, findings):
    [finding] = [finding for finding in findings if finding["code"] == code]
    return finding


def test_summaries_that_were_never_written_are_named(serve):
    findings = doctor(GRAPH_ONLY)
    finding = only("summaries-never-written", findings)
    assert finding["severity"] == "warning"
    for name in ("loss", "stats/max_weight", "stats/weights"):
        assert name in finding["message"]
    assert "add_summary" in finding["fix"]
    assert "no-scalars" not in codes(findings)
    server = serve(GRAPH_ONLY)
    wait_for(server.findings, findings)


@pytest.mark.parametrize("value", [scalars([1]), histogram(1)], ids=["scalar", "histogram"])
def test_the_first_value_ends_the_warning_about_summaries(logs, follow, value):
    path = write_run(logs, graph_event(*logged_graph(GRAPH_ONLY).node))
    server = follow(logs)

    def is_warned():
        return "summaries-never-written" in codes(server.findings())

    wait_for(is_warned, True)
    append(path, value)
    wait_for(is_warned, False)


def test_a_graph_without_summary_ops_is_not_blamed_for_them(logs):
    write_run(logs, graph_event(node("a", "Const")))
    assert problems(doctor(logs)) == []


def test_a_graph_file_is_not_blamed_for_its_summary_ops():
    assert problems(doctor(ESTIMATOR / "graph.pbtxt")) == []


@pytest.mark.parametrize("name", ["broken.pb", "broken.pbtxt"])
def test_a_table_that_nothing_fills_is_an_error(name, serve):
    [finding] = problems(doctor(FROZEN / name))
    assert (finding["code"], finding["severity"]) == ("table-not-initialized", "error")
    assert finding["path"] == str(FROZEN / name)
    assert "vocabulary" in finding["message"]
    assert "init_all_tables" in finding["fix"]
    assert finding in ServedGraph(serve(FROZEN / name)).findings()


@pytest.mark.parametrize("name", ["sound.pb", "sound.pbtxt"])
def test_a_table_with_its_initializer_gets_a_reminder_to_run_it(name):
    [finding] = doctor(FROZEN / name)
    assert (finding["code"], finding["severity"]) == ("table-needs-initializer", "info")
    assert "init_all_tables" in finding["message"] + finding["fix"]


def test_a_folder_of_frozen_graphs_has_each_examined():
    broken = [f["path"] for f in doctor(FROZEN) if f["code"] == "table-not-initialized"]
    assert sorted(broken) == [str(FROZEN / "broken.pb"), str(FROZEN / "broken.pbtxt")]


def test_a_saved_model_that_fills_its_table_in_a_function_is_sound():
    assert problems(doctor(FIXTURES / "tensorflow-2.19/saved-model-table")) == []


def test_only_the_table_that_is_read_and_not_filled_is_named(logs):
    tables = [node(name, "HashTableV2") for name in ("filled", "forgotten", "unread")]
    others = [
        node("counts", "MutableHashTableV2"),
        node("fill", "InitializeTableFromTextFileV2", "filled"),
        node("alias", "Identity", "forgotten"),
        *(node(f"find_{t[0]}", "LookupTableFindV2", t) for t in ("filled", "alias", "counts")),
    ]
    write_run(logs, graph_event(*tables, *others))
    message = only("table-not-initialized", doctor(logs))["message"]
    assert "forgotten" in message
    assert not any(name in message for name in ("unread", "counts"))


@pytest.mark.parametrize("tag", ["trace_only", "with_partitions"])
def test_a_trace_without_the_forward_pass_is_incomplete(logs, serve, tag):
    graph, trace = logged_graph(UNOPTIMIZED), logged_traces(UNOPTIMIZED)[tag]
    forward = upstream(graph, ["loss"]) | {"loss"}
    for device in trace.step_stats.dev_stats:
        kept = [r for r in device.node_stats if r.node_name.partition(":")[0] not in forward]
        del device.node_stats[:]
        device.node_stats.extend(kept)
    write_run(
        logs, graph_event(*graph.node), scalars([1]), tagged_event(tag, trace.SerializeToString())
    )

    finding = only("trace-incomplete", doctor(logs))
    assert finding["severity"] == "warning"
    assert tag in finding["message"]
    lost = {"layer1/matmul", "layer1/relu", "layer2/matmul", "asks_for_gpu", "Square", "loss"}
    assert Report(logs).where("status", "unrecorded") >= lost
    assert finding in ServedGraph(serve(logs)).findings()


@pytest.mark.parametrize("logs_", [CORPUS / "logs", FIXTURES], ids=["corpus", "fixtures"])
def test_no_trace_of_a_real_framework_is_incomplete_or_undecodable(logs_):
    assert not {"trace-incomplete", "bad-graph"} & set(codes(doctor(logs_)))


def test_runs_without_a_trace_get_one_hint_on_how_to_record_it(logs):
    for name in ("first", "second"):
        write_run(logs / name, graph_event(node("a", "Const")), scalars([1]))
    [finding] = doctor(logs)
    assert (finding["code"], finding["severity"]) == ("no-trace", "info")
    assert "tensorglass.estimator.Hook(logdir)" in finding["fix"]
    assert "FULL_TRACE" in finding["fix"]


@pytest.mark.parametrize(
    "path",
    [PLACEMENT, FROZEN, FIXTURES / "pytorch-2.13", FIXTURES / "keras-3.16"],
    ids=["traced", "frozen", "pytorch", "keras"],
)
def test_no_trace_is_asked_for_where_there_is_one_or_can_be_none(path):
    assert "no-trace" not in codes(doctor(path))


@pytest.mark.parametrize("run", [PLACEMENT / "placed", SESSION], ids=["1.14", "2.15"])
def test_a_device_that_was_asked_for_and_not_used_is_named(run):
    finding = only("device-not-used", doctor(run))
    assert finding["severity"] == "warning"
    assert "GPU:0" in finding["message"]


@pytest.mark.parametrize("run", [PLACEMENT / "rewritten", DISTRIBUTED], ids=["local", "cluster"])
def test_devices_that_were_used_are_not_reported(run):
    assert problems(doctor(run)) == []


def test_a_request_alone_does_not_show_that_its_device_was_not_used(logs):
    write_run(logs, graph_event(node("a", "Const", device=GPU0)), scalars([1]))
    assert problems(doctor(logs)) == []


@pytest.mark.parametrize(
    "damage",
    [event(bytes_field(4, b"\x0a\x7fcut short")), tagged_event("step", b"\x0a\x7fcut short", 2)],
    ids=["graph", "trace"],
)
def test_a_graph_or_trace_that_cannot_be_decoded_costs_no_scalar(logs, serve, damage):
    sound = graph_event(node("a", "Const")) + trace_event("sound", {CPU0: [ran("a", 1)]})
    write_run(logs, sound, scalars([1]), damage, scalars([2]))
    assert [(f["code"], f["severity"]) for f in problems(doctor(logs))] == [
        ("bad-graph", "warning")
    ]
    assert serve(logs).points(".") == [(1, 1), (2, 2)]


def test_the_frameworks_own_speed_is_no_summary_of_the_graph(logs):
    write_run(
        logs, graph_event(*logged_graph(GRAPH_ONLY).node), scalars([1], tag="global_step/sec")
    )
    assert "summaries-never-written" in codes(doctor(logs))


def test_summaries_may_be_logged_beside_the_graph_but_not_by_another_experiment(logs):
    graph = graph_event(*logged_graph(GRAPH_ONLY).node)
    write_run(logs / "graph", graph)
    values = write_run(logs / "train", scalars([1], tag="loss"))
    assert "summaries-never-written" not in codes(doctor(logs))
    append(values, graph)
    assert only("summaries-never-written", doctor(logs))["path"] == str(logs / "graph")


def test_a_table_that_a_dataset_looks_up_needs_filling_too():
    assert "vocabulary" in only("table-not-initialized", doctor(CALLS / "frozen-map.pb"))["message"]


def test_a_saved_model_without_an_init_op_is_told_to_fill_its_table():
    assert "main_op" in only("table-needs-initializer", doctor(CALLS / "simple-save"))["fix"]


def test_the_graphs_own_findings_say_how_to_record_a_trace(serve):
    assert "no-trace" in codes(ServedGraph(serve(GRAPH_ONLY)).findings())


@pytest.mark.parametrize(
    ("later", "is_same_model"),
    [
        ([node("b", "Neg", "a"), node("save/SaveV2", "SaveV2", "a")], True),
        ([node("b", "Tanh", "a")], False),
        ([node("b", "Neg", "a", device="/gpu:0")], False),
    ],
    ids=["restarted", "other-op", "other-device"],
)
def test_a_trace_is_not_laid_on_a_model_that_was_edited_since(logs, later, is_same_model):
    variable = node("a", "VariableV2")
    trace = trace_event("old", {CPU0: [ran("a", 1), ran("b", 1)]})
    first = write_run(logs, graph_event(variable, node("b", "Neg", "a")), trace)
    write_run(logs, graph_event(variable, *later), name="events.out.tfevents.2.h")
    assert Report(logs).tags() == (["old"] if is_same_model else [])
    assert ("trace-of-earlier-graph" in codes(doctor(logs))) != is_same_model
    assert Report(first).tags() == ["old"]


def test_damage_deep_in_a_trace_is_reported(logs):
    record = bytes_field(2, b"\x0a\x7f")
    trace = bytes_field(1, bytes_field(1, bytes_field(1, CPU0) + record))
    write_run(logs, graph_event(node("a", "Const")), tagged_event("step", trace))
    assert "step" in only("bad-graph", doctor(logs))["message"]
