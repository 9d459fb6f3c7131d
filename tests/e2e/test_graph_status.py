"""What became of each node in a traced step."""

import pytest

from events import write_run
from graph_events import CPU0, graph_event, node, ran, trace_event
from graph_protos import logged_graph, logged_traces, ops_by_name, recorded_costs, upstream
from graphs import ESTIMATOR, GRAPH_ONLY, PLACEMENT, SESSION, Report
from program import doctor, problems

both_traces = pytest.mark.parametrize("tag", ["trace_only", "with_partitions"])
ADD_N = "sum/ArithmeticOptimizer/AddOpsRewrite_abcd"


def test_the_estimators_step_accounts_for_every_node():
    graph, report = logged_graph(ESTIMATOR), Report(ESTIMATOR, "--trace", "step_6")
    recorded = set(recorded_costs(logged_traces(ESTIMATOR)["step_6"], ops_by_name(graph)))
    feeding = upstream(graph, recorded)
    assert (len(recorded), len(feeding)) == (130, 75)
    assert report.where("status", "ran") == recorded
    assert report.where("status", "optimized", "unrecorded") >= feeding
    assert report.where("status", "not_run") >= report.where("role", "saver") != set()


@pytest.mark.parametrize(
    ("run", "count"),
    [("placed", 27), ("placed-no-partition-graphs", 27), ("placed-unoptimized", 52)],
)
def test_a_node_that_was_never_fetched_did_not_run(run, count):
    report = Report(PLACEMENT, "--run", run)
    assert len(report.where("status", "ran")) == count
    assert report.where("status", "not_run") >= {"never_fetched", "init", "layer1/w/Assign"}
    assert report.where("status", "unrecorded") == set()


@both_traces
@pytest.mark.parametrize(
    ("name", "rewrite", "done_by"),
    [
        ("conv/conv2d", "fused", "conv/relu"),
        ("conv/bias_add", "fused", "conv/relu"),
        ("twin_a", "merged", "twin_b"),
        ("sum/ab", "fused", ADD_N),
        ("sum/abc", "fused", ADD_N),
        ("fold/two", "folded", "fold/six"),
    ],
)
def test_an_optimised_node_names_the_op_that_did_its_work(tag, name, rewrite, done_by):
    found = Report(PLACEMENT / "rewritten", "--trace", tag).nodes[name]
    assert (found["status"], found["rewrite"], found["done_by"]) == ("optimized", rewrite, done_by)


@both_traces
def test_nothing_that_feeds_the_result_is_called_unused_or_lost(tag):
    report = Report(PLACEMENT / "rewritten", "--trace", tag)
    needed = upstream(logged_graph(PLACEMENT / "rewritten"), ["loss_value"]) | {"loss_value"}
    assert report.where("status", "ran", "optimized") == needed
    assert report.where("status", "unrecorded") == set()
    assert (report.nodes["x"]["status"], report.nodes["x"]["rewrite"]) == ("optimized", "fed")


@both_traces
def test_the_branch_not_taken_did_not_run(tag):
    status = Report(PLACEMENT / "control-flow", "--trace", tag).column("status")
    assert (status["cond/taken"], status["cond/not_taken"]) == ("ran", "not_run")
    assert status["key_value_init/LookupTableImportV2"] == "not_run"
    assert "unrecorded" not in status.values()


@both_traces
def test_statistics_reach_the_bodies_of_functional_control_flow(tag):
    report = Report(SESSION, "--trace", tag)
    status = report.column("status")
    assert (status["choose/then/taken_0"], status["choose/else/not_taken_0"]) == ("ran", "not_run")
    assert report.nodes["loop/body/round_0"]["count"] == 4
    assert status["never_fetched"] == "not_run"
    assert not report.where("status", "not_run") & {"choose", "loop"}
    assert report.where("status", "unrecorded") == set()


def test_a_node_that_an_op_read_from_but_that_has_no_record_is_unrecorded(logs):
    nodes = [node("a", "VariableV2"), node("b", "MatMul", "a", "a"), node("c", "Tanh", "b")]
    records = [ran("a", 1, label="a = VariableV2()"), ran("c", 2, label="c = Tanh(b)")]
    write_run(logs, graph_event(*nodes, node("d", "Neg", "c")), trace_event("s", {CPU0: records}))
    expected = {"a": "ran", "b": "unrecorded", "c": "ran", "d": "not_run"}
    assert Report(logs).column("status") == expected


def traced(logs, nodes, *labels):
    records = [ran(label.partition(" ")[0], 1, label=label) for label in labels]
    write_run(logs, graph_event(*nodes), trace_event("step", {CPU0: records}))
    return Report(logs)


def test_a_label_may_still_name_a_node_that_was_merged_or_folded(logs):
    nodes = [node("w", "VariableV2"), node("first", "Exp", "w"), node("second", "Exp", "w")]
    nodes += [node("two", "Const"), node("four", "Square", "two")]
    nodes += [node("sum", "AddN", "first", "second", "four")]
    labels = ["w = VariableV2()", "first = Exp(w)", "sum = AddN(first, second, four)"]
    rewrites = traced(logs, nodes, *labels).column("rewrite")
    assert (rewrites["second"], rewrites["four"]) == ("merged", "folded")
    assert problems(doctor(logs)) == []


def test_a_chain_of_unary_ops_is_fused_into_their_composition(logs):
    nodes = [node("w", "VariableV2"), node("abs", "Abs", "w"), node("log", "Log", "abs")]
    composition = "log/unary_ops_composition"
    report = traced(logs, nodes, "w = VariableV2()", f"{composition} = _UnaryOpsComposition(w)")
    for name in ("abs", "log"):
        assert report.nodes[name]["done_by"] == composition
        assert report.placement(name) == (CPU0, "inferred")


def test_what_was_fetched_from_a_compiled_cluster_was_needed(logs):
    nodes = [node("w", "VariableV2"), node("loss", "Exp", "w"), node("unused", "Neg", "w")]
    nodes += [node("update", "ApplyAdam", "w"), node("train", "NoOp", "^update")]
    labels = ["w = VariableV2()", "cluster = _XlaRun(w)", "_retval_loss_0_0 = _Retval(cluster)"]
    labels += ["update = ApplyAdam(w)", "compile = _XlaCompile(^update)"]
    assert traced(logs, nodes, *labels).where("status", "not_run") == {"unused"}


def test_what_lies_behind_a_fed_tensor_did_not_run(logs):
    nodes = [node("a", "RandomUniform"), node("b", "MatMul", "a", "a"), node("c", "Tanh", "b")]
    records = [
        ran("_arg_b_0_0", 1, label="_arg_b_0_0 = _Arg()"),
        ran("c", 2, label="c = Tanh(_arg_b_0_0)"),
    ]
    write_run(logs, graph_event(*nodes), trace_event("step", {CPU0: records}))
    report = Report(logs)
    assert report.column("status") == {"a": "not_run", "b": "optimized", "c": "ran"}
    assert report.nodes["b"]["rewrite"] == "fed"


def test_without_a_trace_no_node_has_a_status():
    assert set(Report(GRAPH_ONLY).column("status").values()) == {None}
