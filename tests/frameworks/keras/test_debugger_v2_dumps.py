"""Dumps that TensorFlow writes here, with its own DebugDataReader as the reference."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from tensorflow.python.debug.lib.debug_events_reader import DebugDataReader

from debugger_v2_programs import MODES
from program import CORPUS, codes, doctor
from servers import Tensorglass
from tfdbg_dumps import Inspector

SCRIPT = Path(__file__).with_name("debugger_v2_programs.py")
# Where each mode's vector has the figures of a row.
LAYOUTS = {
    "CONCISE_HEALTH": (1, ["count", "negative_infinity", "positive_infinity", "nan"]),
    "FULL_HEALTH": (
        4,
        ["count", "negative_infinity", "positive_infinity", "nan", "negative", "zero", "positive"],
    ),
}
each_style = pytest.mark.parametrize("style", ["eager", "graph"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("dumps")
    command = [sys.executable, SCRIPT, path, CORPUS / "generators/tf2_debugger.py"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert result.returncode == 0, result.stderr
    return path


@pytest.fixture(scope="module")
def server(folder, tmp_path_factory):
    state = str(tmp_path_factory.mktemp("state"))
    variables = {**os.environ, "XDG_STATE_HOME": state, "TMPDIR": state}
    with Tensorglass(folder, "--port", "0", env=variables) as started:
        yield started


def read_reference(folder):
    """The op type, device, stack and dumped value of each tensor, by time."""
    with DebugDataReader(str(folder)) as reader:
        reader.update()
        tensors = []
        for execution in reader.executions():
            stack = reader.read_execution_stack_trace(execution)[1]
            values = reader.execution_to_tensor_values(execution)
            for slot, device in enumerate(execution.output_tensor_device_ids or []):
                value = values[slot] if slot < len(values) else None
                name = reader.device_name_by_id(device)
                tensors.append((execution.wall_time, execution.op_type, name, stack, value))
        for trace in reader.graph_execution_traces():
            creation = reader.graph_by_id(trace.graph_id).get_op_creation_digest(trace.op_name)
            stack = reader.read_graph_op_creation_stack_trace(creation)[1]
            value = reader.graph_execution_trace_to_tensor_value(trace)
            tensors.append((trace.wall_time, trace.op_type, trace.device_name, stack, value))
    return [tensor[1:] for tensor in sorted(tensors, key=lambda tensor: tensor[0])]


def check_value(dump, row, mode, value):
    if value is None or mode == "NO_TENSOR":
        assert not row["is_measured"]
    elif mode == "FULL_TENSOR":
        np.testing.assert_array_equal(dump.value(row), value, strict=True)
    elif mode == "SHAPE":
        assert row["shape"] == list(value[4 : 4 + int(value[2])])
    elif mode == "CURT_HEALTH":
        assert (row["is_measured"], bool(row["flaws"])) == (True, value[1])
    else:
        first, names = LAYOUTS[mode]
        assert [row["health"][name] for name in names] == list(value[first:])


@pytest.mark.parametrize(
    "name",
    [f"{style}/{mode}" for style in ("eager", "graph") for mode in MODES]
    + ["flow/FULL_HEALTH", "flow/FULL_TENSOR"],
)
def test_every_tensor_is_as_tensorflow_reads_it(server, folder, name):
    dump = Inspector(server, name)
    rows = dump.rows()
    assert len(rows) > 10
    for row, (op, device, stack, value) in zip(rows, read_reference(folder / name), strict=True):
        assert (row["op"], row["device"]) == (op, device)
        frames = dump.tensor(row)["stack"]
        assert [(f["file"], f["line"], f["function"]) for f in frames] == list(stack)
        check_value(dump, row, Path(name).name, value)


@pytest.mark.parametrize("mode", ["full_health", "curt_health", "full_tensor"])
def test_the_corpus_script_goes_wrong_at_its_log(server, mode):
    overview = Inspector(server, f"corpus/{mode}").overview()
    first = overview["first_bad"]
    assert (first["op"], first["step"], overview["step_count"]) == ("Log", 3, 5)
    assert [taken["name"] for taken in first["inputs"]] == ["sub:0"]
    assert "tf.math.log(" in first["source"]["text"]
    assert [row["node"] for row in first["path"]] == ["Log", "Sum", "train_step"]
    assert [alert["op"] for alert in overview["alerts"]] == ["Log", "Log"]


@each_style
@pytest.mark.parametrize("mode", ["CURT_HEALTH", "CONCISE_HEALTH", "FULL_HEALTH", "FULL_TENSOR"])
def test_a_backward_fault_is_the_only_origin(server, style, mode):
    overview = Inspector(server, f"{style}/{mode}").overview()
    first = overview["first_bad"]
    assert (first["op"], first["pass"], overview["alert_count"]) == ("SqrtGrad", "backward", 1)
    assert first["step"] == (2 if style == "graph" else 0)
    assert [taken["op"] for taken in first["inputs"]] == ["Sqrt", "Tile"]
    assert "planted: backward" in first["source"]["text"]


def test_an_argument_is_the_eager_tensor_that_was_passed(server):
    dump = Inspector(server, "graph/FULL_HEALTH")
    weight, scale = dump.tensor(dump.rows(step=1, name="^mul")[0])["inputs"]
    assert (weight["op"], scale["op"], scale["step"]) == ("ReadVariableOp", "AddV2", 1)


@pytest.mark.parametrize("mode", ["FULL_HEALTH", "FULL_TENSOR"])
def test_a_fault_is_followed_through_a_call_a_branch_and_a_loop(server, mode):
    overview = Inspector(server, f"flow/{mode}").overview()
    first = overview["first_bad"]
    assert (first["node"], overview["alert_count"]) == ("inner/Log", 1)
    assert "planted: flow" in first["source"]["text"]
    ops = [row["op"] for row in first["path"] if row["op"] != "Placeholder"]
    assert ops[:-1] == ["Log", "Mul", "AddV2", "Square"]
    assert first["path"][-1]["node"] == "outer"


def test_a_call_under_a_tape_is_joined_to_its_body(server):
    overview = Inspector(server, "taped_call").overview()
    assert [alert["op"] for alert in overview["alerts"]] == ["Log"]
    assert [row["node"] for row in overview["first_bad"]["path"]] == ["Log", "add", "forward"]


def test_each_run_of_a_session_is_a_step(server):
    overview = Inspector(server, "session").overview()
    first = overview["first_bad"]
    assert (first["node"], first["step"], overview["alert_count"]) == ("log", 2, 1)


def test_keras_fit(server):
    dump = Inspector(server, "fit")
    first = dump.overview()["first_bad"]
    assert (first["op"], first["inputs"][0]["op"]) == ("Log", "BiasAdd")
    assert "planted: fit" in first["source"]["text"]
    rows = dump.rows(step=first["step_index"])
    assert {row["pass"] for row in rows} >= {"backward", "update"}
    (mean_loss,) = dump.tensor(rows[-1])["inputs"]
    assert (rows[-1]["op"].startswith("__inference_"), mean_loss["op"]) == (True, "DivNoNan")


def test_only_the_ring_buffers_leave_gaps(folder):
    findings = doctor(folder)
    assert codes(findings) == ["dump-has-gaps"] * 2
    assert [Path(f["path"]).parent for f in findings] == [
        folder / "ring/eager",
        folder / "ring/graph",
    ]
