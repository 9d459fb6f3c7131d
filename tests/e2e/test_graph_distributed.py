"""A chief, a worker and a parameter server, kept apart."""

import re

import pytest

from events import write_run
from graph_events import graph_event, node, ran, trace_event
from graph_protos import (
    Cost,
    executor_records,
    logged_graph,
    logged_traces,
    ops_by_name,
    recorded_costs,
    recorded_devices,
)
from graphs import DISTRIBUTED, PLACEMENT, Report, ServedGraph
from program import codes, doctor

CHIEF, WORKER, PS = (f"/job:{job}/replica:0/task:0" for job in ("chief", "worker", "ps"))
CPU = "/device:CPU:0"
TRACES = {**logged_traces(DISTRIBUTED), **logged_traces(DISTRIBUTED / "worker")}
NAMES = ops_by_name(logged_graph(DISTRIBUTED))
each_worker = pytest.mark.parametrize(
    ("tag", "task"), [("chief_step_4", CHIEF), ("worker_step_12", WORKER)], ids=["chief", "worker"]
)


def test_each_run_shows_its_own_trace_by_default():
    assert Report(DISTRIBUTED).json["traces"] == [
        {"run": ".", "tag": "chief_step_4", "step": 4, "worker": CHIEF}
    ]
    assert Report(DISTRIBUTED, "--run", "worker").json["traces"] == [
        {"run": "worker", "tag": "worker_step_12", "step": 12, "worker": WORKER}
    ]


@each_worker
def test_variables_are_on_the_server_and_the_forward_pass_on_the_task_that_traced(tag, task):
    report = Report(DISTRIBUTED, "--trace", tag)
    assert report.placement("hidden/kernel") == (PS + CPU, "measured")
    assert report.nodes["hidden/MatMul"]["device"] == task + CPU
    for name, device in recorded_devices(TRACES[tag], NAMES).items():
        assert report.placement(name) == (device, "measured")
    assert report.costs() == recorded_costs(TRACES[tag], NAMES)
    assert {d["name"] for d in report.json["devices"] if d["ops_run"]} == {PS + CPU, task + CPU}


def test_another_workers_trace_does_not_make_the_chiefs_requests_look_ignored():
    report = Report(DISTRIBUTED, "--trace", "worker_step_12")
    assert report.where("request_honoured", False) == set()


@each_worker
def test_transfers_are_those_of_the_trace_and_are_no_ops(tag, task):
    expected = []
    for _, record in executor_records(TRACES[tag]):
        if record.node_name == "RecvTensor":
            pattern = r"\[(\d+)B\] \S+ edge_\d+_(\S+) from (\S+) to (\S+)"
            size, *route = re.fullmatch(pattern, record.timeline_label).groups()
            expected.append((*route, int(size), record.all_end_rel_micros, 1))
    assert ("hidden/kernel/read", PS + CPU, task + CPU, 128) in [row[:4] for row in expected]

    report = Report(DISTRIBUTED, "--trace", tag)
    keys = ("tensor", "from", "to", "bytes", "micros", "count")
    transfers = [tuple(transfer[key] for key in keys) for transfer in report.json["transfers"]]
    assert sorted(row for row in transfers if row[4] is not None) == sorted(expected)
    assert "RecvTensor" not in [op["name"] for op in report.json["added_ops"]]


def test_an_edge_between_two_devices_of_one_process_is_a_transfer_too():
    report = Report(PLACEMENT / "rewritten", "--trace", "with_partitions")
    routes = {(t["tensor"], t["from"][-5:], t["to"][-5:]) for t in report.json["transfers"]}
    summed = "sum/ArithmeticOptimizer/AddOpsRewrite_abcd"
    assert routes == {("scaled", "CPU:0", "CPU:1"), (summed, "CPU:1", "CPU:0")}


def test_the_whole_job_adds_its_workers_up():
    report = Report(DISTRIBUTED, "--average")
    assert report.tags() == list(TRACES)
    chief, worker = (recorded_costs(trace, NAMES) for trace in TRACES.values())
    nothing = Cost(0, 0, 0)
    assert report.costs() == {
        name: tuple(map(sum, zip(chief.get(name, nothing), worker.get(name, nothing), strict=True)))
        for name in chief.keys() | worker.keys()
    }
    used = {device["name"] for device in report.json["devices"] if device["used"]}
    assert used == {CHIEF + CPU, WORKER + CPU, PS + CPU}


def test_the_page_gets_each_workers_share_of_a_node(serve):
    graph = ServedGraph(serve(DISTRIBUTED), run=".")
    assert [trace["worker"] for trace in graph.structure["traces"]] == [CHIEF, WORKER]
    analysis = graph.analysis(*TRACES)
    name = "gradients/hidden/MatMul_grad/MatMul_1"
    shares = {
        analysis["devices"][share["device"]]["task"]: share["micros"]
        for share in analysis["shares"]
        if graph.names[share["node"]] == name
    }
    chief, worker = (recorded_costs(trace, NAMES)[name].micros for trace in TRACES.values())
    assert shares == {CHIEF: chief, WORKER: worker}


def test_workers_that_log_to_one_run_are_averaged_apart(logs):
    def step(number, task, micros):
        devices = {f"/job:worker/replica:0/task:{task}{CPU}": [ran("product", micros)]}
        return trace_event(f"step_{number}", {PS + CPU: [ran("w", 2)], **devices}, number)

    graph = graph_event(node("w", "VariableV2", device="/job:ps"), node("product", "Square", "w"))
    write_run(logs, graph, step(1, 0, 10), step(2, 0, 30), step(3, 1, 100))
    report = Report(logs, "--average")
    assert [trace["worker"][-6:] for trace in report.json["traces"]] == ["task:0"] * 2 + ["task:1"]
    assert report.costs()["product"].micros == 20 + 100


def test_runs_that_merely_share_a_graph_are_not_one_job():
    assert {t["run"] for t in Report(PLACEMENT, "--run", "placed", "--average").json["traces"]} == {
        "placed"
    }


def test_a_fused_node_is_on_every_worker_that_did_its_work(serve):
    graph = ServedGraph(serve(DISTRIBUTED), run=".")
    analysis = graph.analysis("chief_step_4", "worker_step_12")
    shares = {
        analysis["devices"][share["device"]]["task"]: share["count"]
        for share in analysis["shares"]
        if graph.names[share["node"]] == "hidden/MatMul"
    }
    assert shares == {CHIEF: 0, WORKER: 0}


def test_a_folder_with_the_graph_shows_the_traces_of_the_workers_within_it(logs):
    graph = graph_event(node("w", "VariableV2", device="/job:ps"), node("product", "Square", "w"))
    write_run(logs / "job", graph)
    for run, task in [("job/chief-0", CHIEF), ("job/worker-0", WORKER), ("another", CHIEF)]:
        write_run(logs / run, graph, trace_event("step_1", {task + CPU: [ran("product", 10)]}))
    report = Report(logs, "--run", "job", "--average")
    assert [trace["run"] for trace in report.json["traces"]] == ["job/chief-0", "job/worker-0"]
    assert Report(logs / "job").nodes["product"]["status"] == "ran"
    assert "no-trace" not in codes(doctor(logs))
