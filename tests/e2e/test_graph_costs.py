"""Time and memory of nodes, scopes and devices. Each piece of work counts once."""

import pytest

from events import write_run
from graph_events import CPU0, CPU1, GPU0, graph_event, node, ran, trace_event
from graph_protos import (
    Cost,
    executor_records,
    logged_graph,
    logged_traces,
    ops_by_name,
    recorded_costs,
)
from graphs import CALLS, ESTIMATOR, PLACEMENT, SESSION, Report, ServedGraph

TWO_LAYERS = graph_event(node("net/one/a", "MatMul"), node("net/two/b", "Tanh", "net/one/a"))


@pytest.mark.parametrize(
    ("run", "tag"),
    [
        pytest.param(run, tag, id=f"{run.name}-{tag}")
        for run in [ESTIMATOR, SESSION, *sorted(PLACEMENT.iterdir())]
        for tag in logged_traces(run)
    ],
)
def test_a_nodes_cost_is_the_sum_of_its_records(run, tag):
    names = ops_by_name(logged_graph(run))
    costs = Report(run, "--trace", tag).costs()
    own = {name: cost for name, cost in costs.items() if name in names}
    assert own == recorded_costs(logged_traces(run)[tag], names)


def test_a_loop_body_adds_up_with_its_count():
    costs = Report(PLACEMENT / "control-flow").costs()
    assert (costs["while/body"].count, costs["while/Less"].count) == (5, 6)


@pytest.mark.parametrize("key", ["micros", "bytes"])
def test_scopes_and_devices_hold_their_nodes_and_the_ops_that_were_added(key):
    report = Report(PLACEMENT / "rewritten")
    added = report.by_name("added_ops")
    assert added["sum/ArithmeticOptimizer/AddOpsRewrite_abcd"]["op"] == "AddN"
    assert not added.keys() & report.nodes.keys()
    work = [*added.values(), *(report.nodes[name] for name in report.costs())]

    for scope in ("conv", "conv/kernel", "sum"):
        inside = [op[key] for op in work if f"{op['name']}/".startswith(f"{scope}/")]
        assert report.by_name("scopes")[scope][key] == sum(inside)
    for device in (CPU0, CPU1):
        on_device = [op[key] for op in work if op["device"] == device]
        assert report.by_name("devices")[device][key] == sum(on_device)


def test_memory_adds_up_over_allocators_and_scopes_over_their_children(logs):
    records = [ran("net/one/a", 10, allocated=[100, 20]), ran("net/two/b", 5, 50, allocated=[3])]
    write_run(logs, TWO_LAYERS, trace_event("step", {CPU0: records}))
    report = Report(logs)
    assert report.costs() == {"net/one/a": Cost(10, 120, 1), "net/two/b": Cost(5, 3, 1)}
    scopes = {name: (s["micros"], s["bytes"]) for name, s in report.by_name("scopes").items()}
    assert scopes.items() >= {"net": (15, 123), "net/one": (10, 120), "net/two": (5, 3)}.items()


def test_a_device_is_busy_once_while_its_ops_overlap(logs, serve):
    records = [ran("net/one/a", 10), ran("net/two/b", 10, start=4), ran("net/two/b", 5, start=95)]
    write_run(logs, TWO_LAYERS, trace_event("step", {CPU0: records}))
    device = Report(logs).by_name("devices")[CPU0]
    assert (device["micros"], device["busy_micros"], device["nodes"]) == (25, 19, 2)
    assert ServedGraph(serve(logs)).analysis("step")["step_micros"] == 100


def test_an_idle_device_is_listed(logs):
    busy = [ran("net/one/a", 10), ran("net/two/b", 5, start=10)]
    write_run(logs, TWO_LAYERS, trace_event("step", {CPU0: busy, CPU1: [ran("_SOURCE", 1)]}))
    devices = Report(logs).by_name("devices")
    assert (devices[CPU0]["ops_run"], devices[CPU1]["ops_run"]) == (2, 0)


def test_the_average_is_taken_over_all_traced_steps():
    names, traces = ops_by_name(logged_graph(ESTIMATOR)), logged_traces(ESTIMATOR)
    steps = [recorded_costs(trace, names) for trace in traces.values()]
    report = Report(ESTIMATOR, "--average")
    assert sorted(report.tags()) == sorted(traces)
    costs = report.costs()
    assert costs.keys() == set().union(*steps)
    for name, cost in costs.items():
        totals = map(sum, zip(*(step[name] for step in steps if name in step), strict=True))
        assert cost == pytest.approx([total / len(steps) for total in totals], abs=0.01), name


def test_chosen_steps_are_averaged(logs):
    def step(number, micros):
        records = [ran("net/one/a", micros, allocated=[micros * 2])]
        return trace_event(f"step_{number}", {CPU0: records}, number)

    write_run(logs, TWO_LAYERS, step(1, 10), step(2, 1000), step(3, 15))
    report = Report(logs, "--trace", "step_1", "--trace", "step_3")
    assert report.costs() == {"net/one/a": Cost(12.5, 25, 1)}


KERNELS = [ran("net/one/a:MatMul", 300, 10), ran("net/one/a:MatMul", 200, 310)]
COPIES = [ran("net/two/b:Tanh:MEMCPYHtoD", 40, 600)]
GPU_TRACKS = {
    "all-and-numbered": {
        "/device:GPU:0/stream:all": KERNELS,
        "/device:GPU:0/memcpy": COPIES,
        "/device:GPU:0/stream:7": KERNELS,
        "/device:GPU:0/stream:8<MemcpyH2D>": COPIES,
    },
    "numbered-only": {
        "/device:GPU:0/stream:7": KERNELS[:1],
        "/device:GPU:0/stream:9": KERNELS[1:],
        "/device:GPU:0/stream:8": COPIES,
    },
    "early-names": {"/gpu:0/stream:all": KERNELS, "/gpu:0/memcpy": COPIES},
}


@pytest.mark.parametrize("tracks", GPU_TRACKS.values(), ids=GPU_TRACKS)
def test_a_gpu_op_costs_its_kernels_time_once(logs, tracks):
    launches = [ran("net/one/a", 7, allocated=[256]), ran("net/two/b", 3, start=7)]
    host = [ran("net/one/a:MatMul", 9), ran("net/two/b:Tanh", 4, start=9)]
    write_run(logs, TWO_LAYERS, trace_event("step", {**tracks, GPU0: launches, "/host:CPU": host}))
    report = Report(logs)
    assert report.costs() == {"net/one/a": Cost(500, 256, 1), "net/two/b": Cost(40, 0, 1)}
    assert report.placement("net/one/a") == (GPU0, "measured")
    assert [(d["name"], d["micros"]) for d in report.json["devices"]] == [(GPU0, 540)]
    assert report.json["added_ops"] == []


def test_each_gpu_has_its_own_kernels(logs):
    gpu1 = GPU0.replace("GPU:0", "GPU:1")
    tracks = {
        GPU0: [ran("net/one/a", 7)],
        gpu1: [ran("net/two/b", 3)],
        "/device:GPU:0/stream:all": KERNELS,
        "/device:GPU:1/stream:all": [ran("net/two/b:Tanh", 60)],
    }
    write_run(logs, TWO_LAYERS, trace_event("step", tracks))
    assert {d["name"]: d["micros"] for d in Report(logs).json["devices"]} == {GPU0: 500, gpu1: 60}


def test_a_gpu_traced_without_its_streams_keeps_the_executors_time(logs):
    write_run(logs, TWO_LAYERS, trace_event("step", {GPU0: [ran("net/one/a", 7)]}))
    assert Report(logs).costs() == {"net/one/a": Cost(7, 0, 1)}


def test_a_call_that_was_not_inlined_shares_its_time_with_its_body():
    run, call = CALLS / "not-inlined", "StatefulPartitionedCall"
    records = [record for _, record in executor_records(logged_traces(run)["step"])]
    [whole] = [r.all_end_rel_micros for r in records if r.timeline_label.startswith(f"{call} = S")]
    report = Report(run)
    costs = report.costs()
    # The graph and the body each have an `add`, on different devices.
    assert (report.nodes["add"]["device"], costs["add"].count) == (CPU0, 1)
    assert (report.nodes[f"{call}/add"]["device"], costs[f"{call}/add"].count) == (CPU1, 1)
    assert costs[call].micros <= whole - costs[f"{call}/MatMul"].micros < whole
    assert report.where("status", "unrecorded") == set()
