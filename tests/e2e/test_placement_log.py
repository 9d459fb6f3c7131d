"""The output of log_device_placement, in all its forms and wherever it was saved."""

import pytest

from events import write_run
from graph_events import CPU0, CPU1, graph_event, node, ran, trace_event
from graph_protos import logged_devices
from graphs import PLACEMENT, SOURCES, Report, ServedGraph, copy_events, refusal
from program import codes, doctor, wait_for
from program import run as run_program

NODES = [node("a", "Const"), node("layer/b", "Neg", "a"), node("unlogged", "Const")]
PLACED = {"a": (CPU1, "log"), "layer/b": (CPU0, "log"), "unlogged": (None, "unknown")}
PREFIX = "2019-07-01 12:00:00.123456: I tensorflow/core/common_runtime/placer.cc:54] "
FORMS = {
    "standard-output": "{name}: ({op}): {device}\n",
    "standard-error-1.14": PREFIX + "{name}: ({op}){device}\n",
    "standard-error-2": PREFIX + "{name}: ({op}): {device}\n",
    "absl": "I0000 00:00:1700000000.123456   12345 placer.cc:125] {name}: ({op}): {device}\n",
    "crlf": "{name}: ({op}): {device}\r\n",
    "coloured": "\x1b[1;32m{name}: ({op}): {device}\x1b[0m\n",
    "after-a-progress-bar": " 10%|#  | 1/10\r" + PREFIX + "{name}: ({op}): {device}\n",
}
OTHER_OUTPUT = (
    b"Device mapping:\n/job:localhost/replica:0/task:0/device:XLA_CPU:0 -> device: XLA_CPU device\n"
    b"INFO:tensorflow:loss = 0.5, step = 1 (0.2 sec)\nunlogged: (Const): is no placement\n"
    b"caf\xe9 \xff\n"
)


def log_text(form=FORMS["standard-output"]):
    first = form.format(name="a", op="Const", device=CPU1)
    second = form.format(name="layer/b", op="Neg", device=CPU0)
    return OTHER_OUTPUT + first.encode() + OTHER_OUTPUT + second.encode()


def placements(*arguments):
    report = Report(*arguments)
    return {name: report.placement(name) for name in report.nodes}


@pytest.fixture
def run(logs):
    write_run(logs, graph_event(*NODES))
    return logs


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_is_read_amid_other_output(run, form):
    (run / "placement.log").write_bytes(log_text(form))
    assert placements(run) == PLACED


@pytest.mark.parametrize("name", ["train.log", "stderr.txt", "slurm-12.out"])
def test_the_log_is_found_in_the_runs_folder_under_a_usual_name(run, name):
    (run / name).write_bytes(log_text())
    assert placements(run) == PLACED


def test_the_log_of_another_run_is_not_used(logs):
    write_run(logs / "first", graph_event(*NODES))
    write_run(logs / "second", graph_event(*NODES))
    (logs / "first/placement.log").write_bytes(log_text())
    assert placements(logs, "--run", "first") == PLACED
    assert set(placements(logs, "--run", "second").values()) == {(None, "unknown")}


def test_placements_far_into_a_log_and_on_an_unfinished_last_line_are_read(run):
    (run / "placement.log").write_bytes(OTHER_OUTPUT * 20_000 + log_text().rstrip())
    assert placements(run) == PLACED


def test_a_log_elsewhere_can_be_given(logs):
    copy_events(PLACEMENT / "placed", logs)
    report = Report(logs, "--placement-log", PLACEMENT / "placed/placement.log")
    assert report.column("device") == logged_devices(PLACEMENT / "placed")


def test_a_given_log_wins_over_one_that_was_found(run, tmp_path):
    (run / "placement.log").write_text(f"a: (Const): {CPU0}\n")
    (tmp_path / "given").write_bytes(log_text())
    assert placements(run, "--placement-log", tmp_path / "given") == PLACED


def test_a_given_log_that_is_missing_is_an_error(run):
    assert "absent.log" in refusal(run, "--placement-log", run / "absent.log")


def test_a_line_about_another_graphs_node_of_the_same_name_is_ignored(run):
    (run / "placement.log").write_bytes(log_text() + f"unlogged: (MatMul): {CPU0}\n".encode())
    assert placements(run) == PLACED


def test_a_measurement_outranks_the_log(logs):
    write_run(logs, graph_event(*NODES), trace_event("step", {CPU0: [ran("a", 3)]}))
    (logs / "placement.log").write_bytes(log_text())
    assert placements(logs)["a"] == (CPU0, "measured")


def served_placements(server):
    graph = ServedGraph(server)
    analysis = graph.analysis()
    devices = [*(device["name"] for device in analysis["devices"]), None]
    columns = zip(
        graph.names, analysis["nodes"]["device"], analysis["nodes"]["source"], strict=True
    )
    return {name: (devices[device], SOURCES[source]) for name, device, source in columns}


def test_the_server_takes_a_given_log(run, tmp_path, serve):
    (tmp_path / "given").write_bytes(log_text())
    assert served_placements(serve(run, "--placement-log", tmp_path / "given")) == PLACED


def test_a_log_that_appears_under_a_running_server_is_used(run, follow):
    server = follow(run)
    assert served_placements(server)["a"] == (None, "unknown")
    (run / "placement.log").write_bytes(log_text())
    wait_for(lambda: served_placements(server), PLACED)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_a_log_in_utf_16_is_read(run, encoding):
    (run / "placement.log").write_bytes(log_text().decode("latin-1").encode(encoding))
    assert placements(run) == PLACED


def test_a_given_log_without_placements_is_pointed_out(run, tmp_path):
    wrong = tmp_path / "wrong.log"
    wrong.write_bytes(OTHER_OUTPUT)
    assert "placement-log-unused" in run_program("graph", run, "--placement-log", wrong).stderr
    assert "placement-log-unused" in codes(doctor(run, "--placement-log", wrong))
    wrong.write_bytes(log_text())
    assert "placement-log-unused" not in run_program("graph", run, "--placement-log", wrong).stderr


def test_another_workers_log_does_not_move_the_traced_workers_nodes(logs):
    own, other = (f"/job:worker/replica:0/task:{task}/device:CPU:0" for task in (0, 1))
    write_run(logs, graph_event(*NODES), trace_event("step", {own: [ran("a", 1)]}))
    for name, device in (("0.log", own), ("1.log", other)):
        (logs / name).write_text(f"layer/b: (Neg): {device}\n")
    assert placements(logs)["layer/b"] == (own, "log")
