"""How `tensorglass graph` chooses a run, a graph and a trace, and what it prints."""

from events import scalars, write_run
from graph_events import CPU0, graph_event, node, ran, trace_event
from graphs import ESTIMATOR, PLACEMENT, Report, refusal
from program import CORPUS, run


def test_the_folders_own_run_comes_before_those_inside_it(logs):
    write_run(logs, graph_event(node("own", "Const")))
    write_run(logs / "eval", graph_event(node("inner", "Const")))
    assert list(Report(logs).nodes) == ["own"]
    assert list(Report(logs, "--run", "eval").nodes) == ["inner"]


def test_the_only_run_with_a_graph_needs_no_naming(logs):
    write_run(logs, scalars([1]))
    write_run(logs / "train", graph_event(node("a", "Const")))
    assert list(Report(logs).nodes) == ["a"]


def test_a_choice_that_is_missing_or_wrong_is_answered_with_the_choices():
    for flags in ([], ["--run", "absent"]):
        message = refusal(PLACEMENT, *flags)
        assert all(folder.name in message for folder in PLACEMENT.iterdir())
    message = refusal(PLACEMENT / "placed", "--trace", "absent")
    assert all(tag in message for tag in ("absent", "trace_only", "with_partitions"))
    assert "collatz" in refusal(CORPUS / "logs/tf2-keras/traced", "--graph", "absent")


def test_logs_without_a_graph_are_an_error(logs):
    write_run(logs, scalars([1]))
    assert "graph" in refusal(logs).replace(str(logs), "")
    assert str(logs / "absent") in refusal(logs / "absent")


def test_the_latest_trace_is_the_default_though_it_is_stored_at_step_0():
    assert Report(ESTIMATOR).tags() == ["step_55"]


def test_one_event_file_can_be_named(logs):
    path = write_run(logs, graph_event(node("a", "Const")), trace_event("s", {CPU0: [ran("a", 4)]}))
    write_run(logs, graph_event(node("later", "Const")), name="events.out.tfevents.2.h")
    assert Report(path).column("micros") == {"a": 4}


def test_the_table_says_what_the_json_says():
    result = run("graph", PLACEMENT / "placed")
    assert result.returncode == 0
    assert "device-not-used" in result.stderr
    rows = [line.split() for line in result.stdout.splitlines()]
    for name, found in Report(PLACEMENT / "placed").nodes.items():
        [row] = [" ".join(row) for row in rows if name in row[:1] and found["op"] in row]
        assert found["device"][-5:] in row
        assert found["device_source"] in row
        assert found["status"].replace("_", " ") in row.replace("_", " ")


def test_a_name_cannot_send_escape_codes_to_the_terminal(logs):
    name = 'a\x1b[2J"\n'
    write_run(logs, graph_event(node(name, "Const")))
    assert list(Report(logs).nodes) == [name]
    result = run("graph", logs)
    assert "Const" in result.stdout
    assert "\x1b" not in result.stdout
