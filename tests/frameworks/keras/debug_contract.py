"""What the debugger finds in a training on every Keras and backend."""

import os
import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from read_back import run_python

SCRIPT = Path(__file__).with_name("debug_trainings.py")


def assert_planted(first_bad, mark, scope, op, pass_="forward"):
    lines = SCRIPT.read_text().splitlines()
    (line,) = (n for n, text in enumerate(lines, 1) if text.endswith(f"# planted: {mark}"))
    source = first_bad["source"]
    assert (Path(source["file"]), source["line"]) == (SCRIPT, line)
    assert f"/{scope}" in f"/{first_bad['node']}"
    assert op in first_bad["op"].lower()
    assert first_bad["pass"] == pass_


class DebugContract:
    backend = None
    # What gives the derivative of a square root.
    root_derivative = "div"

    @pytest.fixture(scope="class")
    @classmethod
    def debugged(cls, tmp_path_factory):
        root = tmp_path_factory.mktemp(f"debug_{cls.backend}")
        run_python(
            SCRIPT,
            root,
            KERAS_BACKEND=cls.backend,
            PYTHONPATH=os.pathsep.join(sys.path),
            # Compiling is most of the time that these take, and many have the same model.
            JAX_DISABLE_MOST_OPTIMIZATIONS="1",
            JAX_COMPILATION_CACHE_DIR=str(tmp_path_factory.mktemp("compiled")),
            JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS="0",
        )
        facts = pickle.loads((root / "facts.pickle").read_bytes())

        def get(name):
            assert "error" not in facts[name], facts[name]["error"]
            assert [w for w in facts[name]["warnings"] if ": Break at" not in w] == []
            return SimpleNamespace(**facts[name])

        return get

    def test_a_forward_fault_gives_its_op_input_and_line(self, debugged):
        seen = debugged("forward")
        assert seen.step == 3
        assert_planted(seen.first_bad, "root", "block/root/", "sqrt")
        assert np.argwhere(seen.culprit_input < 0).tolist() == [[1, 1]]
        assert "ops.sqrt(scaled)" in seen.message

    def test_a_capture_has_data_weights_and_both_passes_of_each_layer(self, debugged):
        seen = debugged("forward")
        rows = seen.rows
        inputs = {row["node"] for row in rows if row["pass"] == "input"}
        assert inputs >= {"batch/x", "batch/y", "batch/sample_weight"}
        assert len({row["device"] for row in rows} - {None}) == 1
        assert any(name.startswith("weights/") and "root/gain" in name for name in inputs)
        for pass_ in ("forward", "backward"):
            scopes = {part for r in rows if r["pass"] == pass_ for part in r["node"].split("/")}
            assert scopes >= {"block", "root", "norm", "drop", "head", "loss"}
        # Every bad value is traced to the one fault.
        assert [row["id"] for row in rows if row["blame"] == "origin"] == [seen.first_bad["id"]]
        assert seen.notes == []

    def test_a_break_leaves_the_model_as_the_step_found_it(self, debugged):
        seen = debugged("forward")
        assert seen.state == seen.state_before
        assert np.isfinite(seen.later_loss)

    def test_a_backward_fault_gives_the_line_of_its_forward_op(self, debugged):
        seen = debugged("backward")
        assert (seen.step, seen.is_finite) == (2, True)
        assert_planted(seen.first_bad, "root", "block/root/", self.root_derivative, "backward")

    def test_neither_the_end_of_a_fit_nor_a_callback_gets_past_the_check(self, debugged):
        seen = debugged("onlookers")
        assert (seen.last["step"], seen.last["is_finite"]) == (6, True)
        assert seen.sights == ["raised"]
        assert not [name for name in seen.attributes if name.endswith("state_sync")]

    def test_a_fault_in_a_lambda_at_the_first_step(self, debugged):
        seen = debugged("first_step")
        assert (seen.step, seen.is_finite) == (1, True)
        assert_planted(seen.first_bad, "lambda", "own/", "log")

    def test_faults_in_validation_and_in_evaluate(self, debugged):
        seen = debugged("evaluation")
        assert seen.validation["step"] == seen.alone["step"] == 6
        assert "in the evaluation" in seen.validation["message"]
        assert_planted(seen.validation["first_bad"], "root", "block/root/", "sqrt")
        assert_planted(seen.alone["first_bad"], "loss", "loss/", "log")
        assert np.isfinite(seen.later_loss)

    def test_a_replay_has_the_steps_own_dropout_mask(self, debugged):
        seen = debugged("dropout")
        dropped = ~np.isfinite(seen.trained)
        assert 10 < dropped.sum() < 54
        np.testing.assert_array_equal(np.isneginf(seen.replayed), dropped)

    def test_checking_changes_no_bit(self, debugged):
        seen = debugged("harmless")
        assert seen.armed == seen.alone
        assert seen.always_on == seen.alone
        assert seen.continued == seen.alone
        assert seen.captures >= 1

    def test_a_masks_negative_infinity_can_be_allowed(self, debugged):
        seen = debugged("mask")
        assert seen.results_only is seen.by_value is seen.by_name is None
        first_bad = seen.not_allowed["first_bad"]
        assert first_bad["flaws"] == ["-inf"]
        assert Path(first_bad["source"]["file"]) == SCRIPT
        assert first_bad["source"]["text"].endswith("# planted: mask")
        assert seen.with_fault["first_bad"]["node"] == "batch/y"

    def test_the_step_is_found_within_a_call_of_several(self, debugged):
        seen = debugged("several_steps_a_call")
        assert (seen.step, seen.iterations, seen.is_finite) == (5, 4, True)
        assert_planted(seen.first_bad, "root", "block/root/", "sqrt")

    def test_scaled_gradients_may_overflow(self, debugged):
        seen = debugged("loss_scale")
        assert (seen.overflow, seen.is_skipped) == (None, True)
        assert_planted(seen.fault["first_bad"], "root", "block/root/", "sqrt")
        # Once the scale has fallen to 1, it explains nothing.
        assert seen.stuck["step"] == 2
        assert_planted(seen.stuck["first_bad"], "root", "root/", self.root_derivative, "backward")

    def test_a_fault_in_a_train_step_of_ones_own(self, debugged):
        seen = debugged("own_step")
        assert (seen.step, seen.is_finite) == (2, True)
        assert_planted(seen.first_bad, "step", "", "log")

    def test_a_fault_within_a_recurrent_loop(self, debugged):
        assert_planted(debugged("recurrent").first_bad, "cell", "rnn/cell/", "log")

    def test_a_viewer_steps_through_training_and_validation(self, debugged):
        seen = debugged("stepping")
        assert [(pause["mode"], pause["step"], pause["cause"]) for pause in seen.pauses] == [
            ("train", "1", "start"),
            ("train", "2", "viewer"),
            ("train", "6", "viewer"),
            ("eval", "6", "viewer"),
            ("train", "7", "breakpoint"),
        ]
        np.testing.assert_array_equal(seen.pauses[0]["x"], seen.x)
        for pause in seen.pauses:
            assert pause["first_bad"] is None
            assert any(row["node"].startswith("head/") for row in pause["rows"])
            assert any(row["pass"] == "backward" for row in pause["rows"]) == (
                pause["mode"] == "train"
            )
        assert seen.state == seen.alone

    def test_a_viewer_pauses_a_fit_that_asked_for_nothing(self, debugged):
        seen = debugged("unarmed")
        assert any(row["node"].startswith("block/root/") for row in seen.pause["rows"])
        assert seen.state == seen.alone

    def test_the_prompt_inspects_and_steps_and_ctrl_c_ends_the_wait(self, debugged):
        seen = debugged("prompt")
        assert (seen.pause["step"], seen.pause["cause"]) == ("2", "break_on")
        assert_planted(seen.pause["first_bad"], "root", "block/root/", "sqrt")
        assert seen.prompt["returncode"] == 0, seen.prompt["stderr"]
        assert seen.pause["first_bad"]["node"] in seen.prompt["stdout"]
        assert "ops.sqrt(scaled)" in seen.prompt["stdout"]
        assert (seen.later["step"], seen.is_interrupted, seen.iterations) == ("3", True, 2)


class TensorFlowDebugContract(DebugContract):
    backend = "tensorflow"
    root_derivative = "sqrtgrad"

    def test_a_distributed_training_breaks_on_its_logged_loss(self, debugged):
        seen = debugged("distributed")
        assert (seen.step, seen.first_bad["node"]) == (3, "loss")
        assert "the training is distributed" in seen.notes[0]
