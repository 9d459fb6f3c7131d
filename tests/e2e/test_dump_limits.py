"""Small dumps that ask for far more time or memory than their size, opened under caps on both."""

import pytest

from caps import OUT_OF_MEMORY, capped
from captures import Capture
from events import bytes_field, int_field
from program import run
from tfdbg_dumps import FULL_TENSOR, NAN, V2Files


def first_bad(path, *flags):
    result = run("debug", path, "--first-bad", *flags, preexec_fn=capped())
    assert result.returncode >= 0
    assert not OUT_OF_MEMORY.search(result.stderr)
    return result.stdout + result.stderr


@pytest.fixture
def capture():
    made = Capture()
    made.op("log", "Log", [NAN], stack=[["train.py", 1, "main"]])
    return made


def test_an_execution_cannot_link_each_of_many_outputs_to_each_of_many_inputs(tmp_path):
    ids = b"\x01" * 60_000
    body = bytes_field(1, "Op") + bytes_field(4, ids) + bytes_field(5, ids)
    V2Files(tmp_path).add("execution", 9, body)
    assert "too many links between its tensors" in first_bad(tmp_path)


def test_tensors_are_not_made_up_from_their_shapes(tmp_path):
    count = 10_000
    booleans = int_field(1, 10) + bytes_field(2, bytes_field(2, int_field(1, 4_000_000)))
    body = bytes_field(1, "Op") + bytes_field(5, b"\x01" * count) + int_field(6, FULL_TENSOR)
    files = V2Files(tmp_path, FULL_TENSOR)
    files.add("execution", 9, body + bytes_field(7, booleans + int_field(11, 1)) * count)
    files.execute("Log", [], 2, [NAN])
    assert "Log" in first_bad(tmp_path)


def test_a_long_name_is_not_copied_whole_to_each_frame(tmp_path, capture):
    capture.index["frames"] = [["f" * 100_000, 1, "main"]]
    capture.index["ops"][0]["stack"] = [0] * 50_000
    assert "log:0" in first_bad(capture.write(tmp_path / "a.tgcapture"), "--json")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"inputs": ["x"] * 70_000}, "more than 65536 inputs or outputs"),
        ({"stack": [1e300]}, "not a whole one"),
        ({"more": [[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]}, "nested more than 16 deep"),
    ],
)
def test_a_capture_past_a_limit_is_refused(tmp_path, capture, change, cause):
    capture.index["ops"][0].update(change)
    assert cause in first_bad(capture.write(tmp_path / "a.tgcapture"))


@pytest.mark.parametrize(
    ("pattern", "answer"),
    [
        (r"^(?!.*bias)(?=[(?=l])\w{1,100}$", "exp:0"),
        ("(a?){30000}", "too large once its repeats are written out"),
        ("a{4294967297}", "too large once its repeats are written out"),
        pytest.param("a" * 2001, "at most 2000 characters", id="long"),
        ("(?=.*(?=.*(?=.*x)))", "look-ahead within a look-ahead"),
    ],
)
def test_a_pattern_that_could_stall_a_trainer_is_refused(tmp_path, capture, pattern, answer):
    capture.op("exp", "Exp", [NAN])
    path = capture.write(tmp_path / "a.tgcapture")
    assert answer in first_bad(path, "--allow", pattern)
