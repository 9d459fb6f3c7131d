"""Which tensor is blamed, and how that is told."""

import numpy as np
import pytest

from captures import Capture
from program import parse_json, run

NAN, INF = np.nan, np.inf
LIBRARY = "/env/lib/python3.11/site-packages"


@pytest.fixture
def first_bad(logs):
    def ask(capture, *flags):
        if capture is not None:
            capture.write(logs / "a.tgcapture")
        result = run("debug", logs, "--first-bad", "--json", *flags)
        assert result.returncode == 0, result.stderr
        return parse_json(result.stdout)["first_bad"]

    return ask


def attention(softmax, **index):
    """A mask of -inf, and after it a logarithm of a negative number."""
    capture = Capture(**index)
    scores = capture.op("scores", "matmul", [1.0, 2.0])
    mask = capture.op("attention/mask", "masked_fill", [0, -INF])
    masked = capture.op("attention/add", "add", [1, -INF], scores, mask)
    weights = capture.op("attention/softmax", "softmax", softmax, masked)
    shifted = capture.op("shifted", "sub", np.subtract(softmax, 0.5), weights)
    stack = [("train.py", 2, "loss")]
    log = capture.op("log", "log", [-0.7, NAN], shifted, stack=stack)
    capture.op("loss", "sum", NAN, log)
    return capture


def test_a_mask_is_blamed_until_it_is_allowed_and_the_hint_looks_past_it(first_bad):
    bad = first_bad(attention([1.0, 0.0]))
    assert bad["node"] == "attention/mask"
    assert [row["node"] for row in bad["path"]] == ["attention/mask", "attention/add"]
    assert "then log:0 (log), at train.py:2" in bad["hint"]


@pytest.mark.parametrize(
    "flags", [["--allow", "masked_fill"], ["--allow", "/mask$"], ["--allow-negative-infinity"]]
)
def test_what_is_allowed_covers_what_only_passes_it_on(first_bad, flags):
    bad = first_bad(attention([1.0, 0.0]), *flags)
    assert (bad["node"], bad["step"], bad["hint"]) == ("log", 7, None)
    assert [row["node"] for row in bad["path"]] == ["log", "loss"]
    assert bad["first_element"] == {"index": [1], "value": "NaN", "inputs": [-0.5]}


@pytest.mark.parametrize("flags", [["--allow", "masked_fill"], ["--allow-negative-infinity"]])
def test_a_nan_made_from_an_allowed_infinity_is_a_fault(first_bad, flags):
    assert first_bad(attention([NAN, NAN]), *flags)["node"] == "attention/softmax"


def test_the_trainers_own_allowance_holds_by_default(first_bad):
    capture = attention([1.0, 0.0], allow={"ops": "", "negative_infinity": True})
    assert first_bad(capture)["node"] == "log"


def test_an_input_that_was_not_recorded_is_a_caveat(first_bad):
    capture = Capture()
    capture.op("sum", "add", NAN, "elsewhere:0")
    bad = first_bad(capture)
    assert bad["inputs"] == [{"id": None, "name": "elsewhere:0"}]
    assert "Not all of its inputs were recorded" in bad["hint"]


def test_a_workers_own_fault_comes_before_one_that_reached_it(first_bad, logs):
    victim, culprit = Capture(), Capture()
    victim.op("gradients/w", "Result", [NAN], pass_="result")
    culprit.op("backward/sqrt", "div", [INF], pass_="backward")
    for rank, capture in enumerate([victim, culprit]):
        capture.write(logs / f"rank-{rank}/plugins/tensorglass/captures/step-7.tgcapture")
    bad = first_bad(None)
    assert (bad["node"], bad["pass"]) == ("backward/sqrt", "backward")
    assert bad["dump"] == "rank-1/plugins/tensorglass/captures/step-7.tgcapture"


@pytest.mark.parametrize(
    ("files", "users"),
    [
        (["main.py", "model.py", f"{LIBRARY}/torch/nn/functional.py"], "model.py"),
        (["main.py", "/tmp/__autograph_generated_file1.py"], "main.py"),
        (["<frozen runpy>", f"{LIBRARY}/mine/net.py", f"{LIBRARY}/keras/layer.py"], "mine/net.py"),
    ],
)
def test_the_source_line_is_the_innermost_of_the_users(first_bad, files, users):
    capture = Capture()
    capture.op("log", "log", NAN, stack=[(file, 1, "f") for file in files])
    assert first_bad(capture)["source"]["file"].endswith(users)


def test_the_explanation_names_op_inputs_and_line_and_cannot_command_a_terminal(logs):
    text = "def loss(x):\r\n    return log(x)  # \x1b[2J\r\n"
    attention([1.0, 0.0], sources={"train.py": text}).write(logs / "a.tgcapture")
    printed = run("debug", logs, "--first-bad", "--allow", "mask").stdout
    assert "log:0 (log), in the forward pass of step 7" in printed
    assert "[1] is NaN, where shifted:0 is -0.5" in printed
    assert "train.py:2, in loss" in printed
    assert "return log(x)" in printed
    assert "\x1b" not in printed


def test_a_repeated_name_means_its_first_run_at_fault(logs):
    capture = Capture()
    for value in (123.0, NAN, INF):
        capture.op("mul", "mul", [value])
    capture.write(logs / "a.tgcapture")
    printed = run("debug", logs, input="pt mul\n").stdout
    assert "It ran 3 times in this step, and this is -n 1." in printed
    assert "123" in run("debug", logs, input="pt mul -n 0\n").stdout
