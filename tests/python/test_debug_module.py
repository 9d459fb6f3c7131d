"""tensorglass.debug, on dumps and on real Monitor jobs."""

import signal
import threading

import numpy as np
import pytest

from captures import Capture
from debug_job import Job
from debugged_jobs import TIGHT_MB, WIDE, trainer
from program import CORPUS, PATIENCE_SECONDS, wait_for
from tensorglass import debug
from tensorglass._debugging import pausing

TFDBG = CORPUS / "logs/tf1-tfdbg"
SOON = {"timeout": PATIENCE_SECONDS}


def states(job):
    return [worker.state for worker in job.workers]


@pytest.mark.parametrize("name", ["hook", "wrapper"])
def test_a_tfdbg_dump(name):
    dump = debug.open(TFDBG, dump=name)
    assert (dump.name, dump.steps, dump.step) == (name, [0, 1, 2, 3], 3)
    bad = dump.first_bad
    assert (bad.node, bad.op, bad.step, bad.blame) == ("loss/log", "Log", 3, "origin")
    assert dump.tensors(bad=True)[0] == bad == dump.tensor("loss/log:0")
    assert bad in bad.inputs[0].consumers
    assert not dump.at(2).tensors(bad=True)
    with pytest.raises(KeyError, match="loss/log"):
        dump["loss/lug"]
    with pytest.raises(debug.DebugError, match="from 0 to 3"):
        dump.at(4)


def test_values_are_those_that_the_op_computed():
    dump = debug.open(TFDBG / "wrapper")
    with np.errstate(all="ignore"):
        expected = np.log(np.asarray(dump.first_bad.inputs[0]))
    np.testing.assert_allclose(dump["loss/log"], expected, rtol=1e-5)
    assert np.isfinite(dump.at(0)["loss/log"]).all()


def test_a_capture(tmp_path):
    name = "<img src=x>\x1b"
    made = Capture(sources={"train.py": "a = 1\nb = log(a)\n"}, notes=[name])
    mask = made.op("mask", "Where", np.float16([[1, -np.inf]]))
    made.op(name, "Log", [np.nan], mask, "lost:0", stack=[["train.py", 2, "step"]])
    path = made.write(tmp_path / "step-7.tgcapture")

    assert debug.open(path).first_bad.node == "mask"
    assert debug.open(path, allow=["-inf", "Log"]).first_bad is None
    dump = debug.open(tmp_path, allow="-inf")
    bad = dump.first_bad
    assert bad.stack == [bad.source] == [debug.Frame("train.py", 2, "step", "b = log(a)")]
    assert bad.inputs == [dump.tensor("mask"), None]
    assert (bad.shape, bad.health["nan"]) == ((1,), 1)
    assert (dump["mask"].dtype, dump["mask"][0, 1]) == (np.float16, -np.inf)
    assert [tensor.node for tensor in dump.tensors(op="Wh")] == ["mask"]
    assert "mask" in dump
    assert "other" not in dump

    for shown in dump, dump.tensors(), bad, dump.tensor(name):
        assert "<img src=x>" in repr(shown)
        assert "\x1b" not in repr(shown)
    for shown in dump, dump.tensors():
        assert "&lt;img" in shown._repr_html_()
        assert "<img" not in shown._repr_html_()


def test_what_cannot_be_opened(tmp_path):
    with pytest.raises(FileNotFoundError):
        debug.open(tmp_path / "absent")
    with pytest.raises(debug.DebugError, match="no debug dump"):
        debug.open(tmp_path)
    with pytest.raises(TimeoutError, match="no job"):
        debug.attach(tmp_path, timeout=0)
    made = Capture()
    made.op("x", "Input", 1.0)
    (tmp_path / "cut.tgcapture").write_bytes(made.encode()[:40])
    with pytest.raises(debug.DebugError, match=r"cut\.tgcapture"):
        debug.open(tmp_path)
    made.write(tmp_path / "whole.tgcapture")
    with pytest.warns(UserWarning, match=r"cut\.tgcapture"):
        assert debug.open(tmp_path)["x"] == 1
    with pytest.raises(debug.DebugError, match="not a regular expression"):
        debug.open(tmp_path, allow="(")


def test_driving_a_job(tmp_path):
    options = {"debug": True, "bad_step": 12, "steps": 20, "capture_mb": TIGHT_MB}
    with trainer(tmp_path, **options) as process, debug.attach(tmp_path) as job:
        first = job.wait(**SOON)
        assert "paused" in repr(job)
        third = job.step(3, **SOON)
        np.testing.assert_array_equal(third["wide"], np.full(WIDE, 3))
        assert (first["loss"], third["loss"]) == (0, 3)
        with pytest.raises(debug.DebugError, match="has gone on"):
            first["wide"]
        with pytest.raises(debug.DebugError, match="past"):
            job.run_to(2)
        with pytest.raises(debug.DebugError):
            job.break_on({"test": "max", "name": "weights"})
        assert job.run_to(5, **SOON).step == 5

        job.break_on({"test": "max", "name": "^weights", "above": np.float32(12.5)})
        job.resume()
        assert job.wait(**SOON).step == 8
        job.clear_breakpoints()
        job.break_on("nan")
        job.resume()
        assert job.wait(**SOON).first_bad.step == 12
        job.resume()
        assert job.wait(**SOON) is None
        assert process.wait(PATIENCE_SECONDS) == 0


def test_a_trip_that_ends_the_job_gives_its_capture(tmp_path):
    with trainer(tmp_path, debug=True, break_on="nan", bad_step=4), debug.attach(tmp_path) as job:
        job.wait(**SOON)
        assert job.run_to(100, **SOON).first_bad.step == 4


def test_a_trip_that_waits_is_not_told_of_before_its_pause(tmp_path, monkeypatch):
    """Or a `resume` in answer to it would come too early, and the job would wait for ever."""
    is_writing, may_write = threading.Event(), threading.Event()
    write = pausing._write

    def write_slowly(capture, path):
        is_writing.set()
        may_write.wait(PATIENCE_SECONDS)
        return write(capture, path)

    def blows_up(step):
        return {"cost": np.float32("nan" if step == 2 else 1)}

    monkeypatch.setattr(pausing, "_write", write_slowly)
    with (
        Job(tmp_path, blows_up, break_on="nan", on_break="wait") as training,
        debug.attach(tmp_path) as job,
    ):
        assert is_writing.wait(PATIENCE_SECONDS)
        job.break_on({"test": "max", "above": 1e9})  # Its answer is a state newer than the trip.
        assert [(worker.state, worker.tripped) for worker in job.workers] == [("pausing", False)]
        with pytest.raises(TimeoutError, match="to pause at step 2"):
            job.wait(timeout=0)
        may_write.set()
        assert job.wait(**SOON).first_bad.step == 2
        job.clear_breakpoints()
        job.resume()
        training.wait_for_progress()
        assert [worker.tripped for worker in job.workers] == [True]


def test_two_workers_and_closing(tmp_path):
    options = {"break_on": "nan", "on_break": "wait"}
    with (
        trainer(tmp_path, run="a", **options),
        trainer(tmp_path, run="b", bad_step=3, **options),
        debug.attach(tmp_path) as onlooker,
    ):
        wait_for(lambda: states(onlooker), ["running", "paused"])
        with debug.attach(tmp_path) as job:
            assert [worker.tripped for worker in job.workers] == [False, True]
            assert job.pause(worker="a", **SOON).first_bad is None
            assert job.wait(**SOON).first_bad.step == 3
            with pytest.raises(debug.DebugError, match="Name one of"):
                job.pause(worker="c")
        wait_for(lambda: states(onlooker), ["running", "paused"])
        with pytest.raises(debug.DebugError, match="closed"):
            job.pause()


def test_a_wait_can_be_interrupted_and_ends_with_the_job(tmp_path):
    with trainer(tmp_path) as process, debug.attach(tmp_path) as job:
        earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, 0.1), job.wait(**SOON)
        finally:
            signal.signal(signal.SIGALRM, earlier)
        assert states(job) == ["running"]
        process.kill()
        process.wait()
        with pytest.raises(debug.DebugError, match="died"):
            job.wait(**SOON)
