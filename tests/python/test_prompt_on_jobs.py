"""`tensorglass debug`, scripted, against real Monitor jobs."""

import contextlib
import signal
import subprocess

import numpy as np
import pytest

from debugged_jobs import TIGHT_MB, WIDE, trainer
from program import BINARY, PATIENCE_SECONDS, run, wait_for
from tensorglass import debug


def script(logs, *lines):
    return run("debug", logs, "--wait", input="\n".join(lines) + "\n")


def output_of(logs, *lines):
    result = script(logs, *lines)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def states(job):
    return [worker.state for worker in job.workers]


@contextlib.contextmanager
def waiting_prompt(logs):
    """One that waits for a step that never comes."""
    pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE)
    with debug.attach(logs) as job:
        job.wait(timeout=PATIENCE_SECONDS)
        with subprocess.Popen([BINARY, "debug", logs], text=True, **pipes) as prompt:
            try:
                prompt.stdin.write("run-to 999999999\n")
                prompt.stdin.flush()
                wait_for(lambda: states(job), ["pausing"])
                yield prompt, job
            finally:
                prompt.kill()


def test_look_step_break_and_go_on(tmp_path):
    with trainer(tmp_path, debug=True, bad_step=12, steps=20) as process:
        assert "[[0 1 2]\n [3 4 5]]" in output_of(tmp_path, "pt weights")
        failed = script(tmp_path, "pt wieghts", "pt weights[7]", "break max (", "run-to 0")
        assert (failed.returncode, failed.stderr.count("error: ")) == (1, 4)

        # Neither of those has moved it.
        text = output_of(
            tmp_path,
            *("run", "run -t 2", "pt weights[0]", "run to 5"),
            *("break max ^weights > 12.5", "breakpoints", "continue", "delete 1"),
            *("run -f has_inf_or_nan", "why", "breakpoints", "continue", "wait"),
        )
        pauses = [
            line.split("paused at step ")[1] for line in text.splitlines() if "paused at" in line
        ]
        assert [int(pause.split(".")[0]) for pause in pauses] == [0, 1, 3, 5, 8, 12]
        assert "[3 4 5]" in text
        assert "First bad tensor: loss:0" in text
        assert "There are no breakpoints." in text
        assert "The job has ended" in text
        assert process.wait(PATIENCE_SECONDS) == 0


def test_a_held_tensor_is_fetched_and_leaving_ends_the_pause(tmp_path):
    logs = tmp_path / "logs"
    with trainer(logs, capture_mb=TIGHT_MB), debug.attach(logs) as job:
        assert "The job is running" in script(logs, "lt").stderr
        text = output_of(logs, "pause", "ni wide", "pt loss", f"pt wide -w {tmp_path}/wide.npy")
        assert "no room" in text
        step = int(text.splitlines()[-2])
        np.testing.assert_array_equal(np.load(tmp_path / "wide.npy"), np.full(WIDE, step))
        wait_for(lambda: states(job), ["running"])


def test_a_script_waits_for_the_trip_of_a_job_that_raises(tmp_path):
    with trainer(tmp_path, break_on="nan", bad_step=40):
        assert "step 40" in output_of(tmp_path, "why")


def test_two_workers(tmp_path):
    options = {"break_on": "nan", "on_break": "wait"}
    with (
        trainer(tmp_path, run="a", **options),
        trainer(tmp_path, run="b", bad_step=3, **options),
        debug.attach(tmp_path) as job,
    ):
        wait_for(lambda: states(job), ["running", "paused"])
        rows = output_of(tmp_path, "workers").splitlines()
        assert [("Tripped at step 3" in row, row.split()[0][0]) for row in rows[-2:]] == [
            (False, "a"),
            (True, "b"),
        ]
        text = output_of(tmp_path, "worker a", "pause", "why", "worker all", "why")
        assert text.index("No tensor is at fault") < text.index("First bad tensor: loss:0")
        wait_for(lambda: states(job), ["running", "paused"])
        output_of(tmp_path, "continue")
        wait_for(lambda: states(job), ["running", "running"])


def test_stepping_several_workers_stays_with_the_one_that_tripped(tmp_path):
    with (
        trainer(tmp_path, run="a", debug=True),
        trainer(tmp_path, run="b", bad_step=3, break_on="nan", on_break="wait"),
        debug.attach(tmp_path) as job,
    ):
        wait_for(lambda: states(job), ["paused", "paused"])
        lines = output_of(tmp_path, "step", "pt loss").splitlines()
        assert [line for line in lines if line.startswith("Showing")] == ["Showing b/main."] * 2
        assert lines[-1] == "4"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_wait_and_not_the_job(tmp_path, number):
    with trainer(tmp_path, debug=True), waiting_prompt(tmp_path) as (prompt, job):
        prompt.send_signal(number)
        assert prompt.wait(PATIENCE_SECONDS) == -number
        wait_for(lambda: states(job), ["running"])


def test_a_wait_ends_when_the_job_dies(tmp_path):
    with trainer(tmp_path, debug=True) as process, waiting_prompt(tmp_path) as (prompt, _):
        process.kill()
        process.wait()
        assert "The job has died" in prompt.communicate(timeout=PATIENCE_SECONDS)[1]
        assert prompt.returncode == 1
