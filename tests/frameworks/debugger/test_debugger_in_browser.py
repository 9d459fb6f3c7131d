"""From the page: real jobs break at a planted fault, are inspected, step and continue."""

import contextlib
import os
import re
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from program import PATIENCE_SECONDS, ROOT

# Importing TensorFlow on a busy machine can outlast the usual patience.
STARTUP_SECONDS = 5 * PATIENCE_SECONDS


def script_of(framework):
    return Path(__file__).with_name(f"{framework}_faulty.py")


@pytest.fixture
def start(logs):
    with contextlib.ExitStack() as stack:

        def start_job(framework, **variables):
            python = ROOT / "build/frameworks" / framework / "bin/python"
            command = [python, script_of(framework), logs / "job"]
            job = subprocess.Popen(
                command, env={**os.environ, **variables}, stdout=subprocess.PIPE, text=True
            )
            stack.enter_context(job)
            stack.callback(job.kill)
            return job

        yield start_job


def assert_finishes(job):
    output, _ = job.communicate(timeout=STARTUP_SECONDS)
    assert (job.returncode, output.split()[-1:]) == (0, ["done"])


class DebugView:
    def __init__(self, page, server):
        self.page = page
        self.cause = page.get_by_role("region", name="Root cause")
        self.details = page.get_by_role("region", name="Details")
        self.readout = page.locator("[data-readout]")
        page.goto(f"http://127.0.0.1:{server.port}/#view=debugger_v2")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def expect_paused(self, place):
        activity = self.page.locator("[data-activity]")
        expect(activity).to_have_text(f"Paused at step {place}", timeout=1000 * STARTUP_SECONDS)

    def expect_planted(self, framework, direction, op):
        lines = script_of(framework).read_text().splitlines()
        (number,) = (n for n, line in enumerate(lines, 1) if line.endswith("# planted"))
        expect(self.cause).to_contain_text(f"in the {direction} pass")
        expect(self.cause.locator("[data-op]")).to_have_text(op)
        expect(self.cause).to_contain_text(f"{script_of(framework).name}:{number} ")
        line = self.page.locator(".debug-line.origin[aria-current=true] code")
        expect(line).to_have_text(lines[number - 1])

    def expect_log_of_minus_one(self, index):
        """The cursor keeps its place on the way from an output to its input."""
        self.press("First bad")
        expect(self.readout).to_have_text(f"{index} = NaN")
        self.details.get_by_role("region", name="Inputs").get_by_role("button").click()
        expect(self.readout).to_have_text(f"{index} = -1")

    def expect_healthy(self, step):
        expect(self.cause).to_contain_text(re.compile(rf"No Inf or NaN in .* of step {step}\b"))


def test_estimator_waits_in_training_and_breaks_in_evaluation(page, serve, start):
    job = start("estimator")
    view = DebugView(page, serve())
    view.expect_paused(1)
    view.expect_healthy(1)
    view.press("Step")
    view.expect_healthy(2)
    view.press("Continue")

    page.get_by_role("button", name="Show it").click(timeout=1000 * STARTUP_SECONDS)
    view.expect_paused("12, evaluating batch 1")
    view.expect_planted("estimator", "forward", "Log")
    view.expect_log_of_minus_one("[5, 0]")
    view.press("Step")
    view.expect_paused("12, evaluating batch 2")
    view.expect_healthy(12)
    view.press("Continue")
    assert_finishes(job)


def test_keras_breaks_in_a_layer(page, serve, start):
    job = start("keras")
    view = DebugView(page, serve())
    view.expect_paused(5)
    view.expect_planted("keras", "forward", "Log")
    view.expect_log_of_minus_one("[2, 1]")
    view.press("Step")
    view.expect_paused(6)
    view.expect_healthy(6)
    view.press("Continue")
    assert_finishes(job)


def test_one_of_two_pytorch_ranks_breaks_in_the_backward_pass(page, serve, start):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = str(spare.getsockname()[1])
    meeting = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
    ranks = [start("torch", RANK=rank, GLOO_SOCKET_IFNAME="lo", **meeting) for rank in "01"]
    view = DebugView(page, serve())
    paused = page.locator("[data-job][data-state=paused]")
    expect(paused).to_have_count(2, timeout=1000 * STARTUP_SECONDS)

    expect(page.locator("[data-job^='job/rank-0/']")).to_contain_text("Got bad values from others")
    expect(page.locator("[data-job^='job/rank-1/']")).to_contain_text("Tripped at step 5")
    view.expect_paused(5)
    view.expect_planted("torch", "backward", "aten::div")
    expect(view.cause).to_contain_text("spread/SqrtBackward0")
    view.press("First bad")
    expect(view.readout).to_have_text(re.compile(r"\[0, 0\] = (NaN|[+-]Inf)"))
    view.press("Step")
    view.expect_paused(6)
    view.expect_healthy(6)
    expect(paused).to_have_count(2)
    view.press("Continue")
    for rank in ranks:
        assert_finishes(rank)
