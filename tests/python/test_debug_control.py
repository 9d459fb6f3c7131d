"""Pausing and stepping real loops, through the real server."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from debug_client import JSON, DebugClient
from debug_job import Job, healthy
from program import PATIENCE_SECONDS, ROOT, exported_points, listed_servers, wait_for

CHANNEL = "plugins/tensorglass/main"
PAUSED = f"{CHANNEL}/paused.tgcapture"


@pytest.fixture
def viewer(live_server):
    with DebugClient(live_server) as client:
        yield client


def test_a_job_waits_at_its_start_then_steps_runs_to_a_step_and_goes_on(viewer, tmp_path, capfd):
    with Job(tmp_path, debug=True) as job:
        paused = viewer.wait_until_paused()
        assert (paused["step"], paused["cause"], paused["is_leased"]) == ("0", "start", False)
        assert paused["dump"] == PAUSED
        assert [row["node"] for row in viewer.tensors(PAUSED)] == ["weights/w", "loss"]
        assert viewer.get("tensor", dump=PAUSED, id=0)["source"]["file"].endswith("debug_job.py")

        assert viewer.step()["step"] == "1"
        paused = viewer.step(3)
        assert (paused["step"], paused["cause"], paused["is_leased"]) == ("4", "viewer", True)
        assert viewer.run_to(20)["pause"] == 4
        assert (job.step, viewer.value(PAUSED, "weights/w").tolist()) == (20, [20, 20, 20])
        for _ in range(3):  # Quicker than the trainer looks.
            viewer.post(viewer.workers(), command={"action": "step"})
        assert viewer.step()["step"] == "24"

        viewer.resume()
        job.wait_for_progress()
        assert not (tmp_path / PAUSED).exists()
        assert int(viewer.pause()["step"]) == job.step
    assert "Paused at step 0. The hook was given debug=True." in capfd.readouterr().err


def test_a_breakpoint_pauses_whatever_on_break_says_and_goes_on_to_the_next_hit(viewer, tmp_path):
    def spiky(step):
        return {"grads": np.full(4, 50.0 if step % 7 == 6 else 1.0)}

    with Job(tmp_path / "run", spiky, debug=True, break_on="nan", on_break="raise") as job:
        viewer.wait_until_paused()
        viewer.break_on({"test": "norm", "name": "^grads", "above": 10})
        assert [each["viewer"] for each in viewer.status()["breakpoints"]] == [None, viewer.viewer]
        for step in ("6", "13"):
            viewer.resume()
            paused = viewer.wait_until_paused()
            assert (paused["step"], paused["cause"]) == (step, "breakpoint")
        assert paused["reason"] == "The norm of grads is 100, above 10."
        assert (paused["dump"], paused["tripped"]) == (f"run/{PAUSED}", None)
        viewer.ask(release=True)
        job.wait_for_progress()
        assert job.error is None


def test_break_on_waits_with_the_bad_value_on_the_curve(viewer, tmp_path):
    def blows_up(step):
        return {"cost": np.float32("nan" if step == 5 else 1)}

    with Job(tmp_path, blows_up, break_on="nan", on_break="wait", scalars_every=1000) as job:
        paused = viewer.wait_until_paused()
        assert (paused["step"], paused["cause"], paused["is_leased"]) == ("5", "break_on", False)
        assert paused["tripped"]["dump"] == "plugins/tensorglass/captures/step-5.tgcapture"
        assert viewer.first_bad(paused["tripped"]["dump"])["node"] == "cost"
        assert exported_points(tmp_path, "--tag", "cost") == [(0, 1), (5, "NaN")]
        # One that says "continue" and leaves at once is still obeyed.
        viewer.post(viewer.workers(), command={"action": "continue"}, release=True)
        job.wait_for_progress()


def test_only_what_a_viewer_caused_ends_with_its_lease(viewer, live_server, tmp_path):
    with (
        Job(tmp_path / "asked") as asked,
        Job(tmp_path / "shared") as shared,
        Job(tmp_path / "own", debug=True) as own,
        DebugClient(live_server) as leaving,
    ):
        viewer.wait_until_paused("own")
        for run in ("own", "shared", "asked"):
            leaving.pause(run)
        held_at = viewer.pause("shared")["step"]
        leaving.break_on({"test": "scalar", "above": -1}, run="asked")
        leaving.fall_silent()
        asked.wait_for_progress()
        for run in ("own", "shared", "asked"):
            wait_for(
                lambda run=run: (
                    tmp_path / run / CHANNEL / f"controls/{leaving.viewer}.json"
                ).exists(),
                False,
            )
        wait_for(lambda: viewer.status("asked")["breakpoints"], [])
        assert (viewer.status("own")["state"], own.step) == ("paused", 0)
        assert (viewer.status("shared")["state"], str(shared.step)) == ("paused", held_at)


def test_any_viewer_may_step_and_then_holds_the_pause(viewer, live_server, tmp_path):
    with Job(tmp_path) as job, DebugClient(live_server) as other:
        first = int(viewer.pause()["step"])
        assert other.step()["step"] == str(first + 1)
        viewer.ask(release=True)
        assert other.status()["state"] == "paused"
        other.post([], release=True)
        job.wait_for_progress()


def test_ranks_that_wait_for_each_other_pause_and_step_together(viewer, tmp_path):
    barrier = threading.Barrier(2)

    def exchange(job):
        time.sleep(0.05)
        barrier.wait()

    def paused_at():
        wait_for(lambda: [each["debug"]["state"] for each in viewer.workers()], ["paused"] * 2)
        (step,) = {each["debug"]["step"] for each in viewer.workers()}
        return int(step)

    with Job(tmp_path / "a", each_step=exchange) as a, Job(tmp_path / "b", each_step=exchange):
        try:
            wait_for(lambda: [int(each["step"] or 0) > 10 for each in viewer.workers()], [True] * 2)
            viewer.pause()
            step = paused_at()
            viewer.step(2)
            assert paused_at() == step + 2 == a.step
        finally:
            barrier.abort()


def test_an_evaluation_is_stepped_by_batch_and_not_logged(viewer, tmp_path):
    def evaluate(job):
        for _ in range(3 if job.step == 1 else 0):
            job.monitor.step(0, scalars={"loss": 99}, evaluation=True)

    with Job(tmp_path, each_step=evaluate, debug=True, scalars_every=1):
        viewer.wait_until_paused()
        paused = viewer.step(2)
        assert (paused["mode"], paused["step"], paused["batch"]) == ("eval", "0", 1)
        paused = viewer.run_to(1)
        assert (paused["mode"], paused["step"], paused["batch"]) == ("train", "1", None)
        assert exported_points(tmp_path, "--tag", "^loss$") == [(0, 0), (1, 1)]


def test_keep_brings_in_what_had_no_room(viewer, tmp_path):
    def large(step):
        return {name: np.full(100_000, step + 1.0) for name in "ab"}

    with Job(tmp_path, large, debug=True, capture_mb=1):
        viewer.wait_until_paused()
        kept = [(row["has_value"], row["is_held"]) for row in viewer.tensors(PAUSED)]
        assert kept == [(True, False), (False, True), (True, False)]
        viewer.ask(keep="^b$")
        assert viewer.status()["pause"] == 2
        assert viewer.value(PAUSED, "b").sum() == 100_000
        assert (tmp_path / PAUSED).stat().st_size < 1.5e6


def test_a_pause_is_not_counted_in_the_rate(viewer, tmp_path):
    began = time.monotonic()
    with Job(tmp_path, debug=True, scalars_every=1) as job:
        viewer.wait_until_paused()
        time.sleep(1)  # The pause itself.
        viewer.step()
        took = time.monotonic() - began
        ((_, rate),) = exported_points(tmp_path, "--tag", "steps_per_second")
        assert 1 / rate < took - 1
        assert job.error is None


def test_wrong_orders_and_litter_leave_the_job_as_it_was(viewer, tmp_path):
    with Job(tmp_path, debug=True):
        viewer.wait_until_paused()
        viewer.break_on({"test": "non_finite"})
        before = viewer.step(2)
        go = {"command": {"action": "continue"}}
        for orders, complaint in [
            ({**go, "breakpoints": [{"test": "max"}]}, "needs a bound"),
            ({**go, "breakpoints": [{"test": "non_finite", "name": "("}]}, "("),
            ({**go, "keep": "["}, "["),
            ({"command": {"action": "step", "count": 0}}, "1 or more"),
            ({"command": {"action": "run_to", "step": "2"}}, "Step 2 is past"),
            ({"command": {"action": "jump"}}, "one of pause, step"),
        ]:
            reply = viewer.post(viewer.workers(), **orders)
            assert (reply.status, complaint in reply.body.decode()) == (400, True), reply.body
        assert viewer.post([{"run": ".", "worker": "other"}], **go).status == 404

        controls = tmp_path / CHANNEL / "controls"
        sound = (controls / f"{viewer.viewer}.json").read_text()
        for index, text in enumerate(["", sound[:-9], "[" * 999, sound.replace(":1}", ":2}")]):
            (controls / f"litter{index:04}.json").write_text(text)
        os.mkfifo(controls / "pipepipe.json")
        viewer.ask(keep="")
        assert viewer.status() == before
        assert viewer.step()["step"] == "3"


def test_another_sites_page_cannot_control_a_job(viewer, live_server, tmp_path):
    route = "/api/debug/control"
    body = json.dumps({"viewer": viewer.viewer, "workers": []})
    for headers in ({}, {"Content-Type": "text/plain", "Sec-Fetch-Site": "cross-site"}):
        assert live_server.request(route, headers, body).status == 403
        assert live_server.request(route, headers, request=body).status == 403
    assert live_server.request(route, {"Sec-Fetch-Site": "same-site"}, request=body).status == 403
    assert live_server.request(route, {"Sec-Fetch-Site": "same-origin"}, request=body).status == 200
    assert live_server.request(route, JSON, body).status == 200
    (token,) = (each["token"] for each in listed_servers() if each["port"] == live_server.port)
    assert live_server.request(f"/token/{token}{route}", request=body).status == 200


def test_a_paused_job_whose_folder_is_deleted_can_still_be_reached(viewer, tmp_path):
    with Job(tmp_path, debug=True):
        viewer.wait_until_paused()
        (tmp_path / CHANNEL).rename(tmp_path / "gone")
        assert viewer.wait_until_paused()["step"] == "0"
        wait_for((tmp_path / PAUSED).exists, True)
        assert viewer.step()["step"] == "1"


INTERRUPTED = """
import signal, sys, time, tensorglass
signal.signal(signal.SIGINT, signal.default_int_handler)
monitor = tensorglass.Monitor(sys.argv[1], debug=sys.argv[2] == "debug")
for step in range(10**6):
    try:
        monitor.step(step, scalars={"loss": 1.0})
    except KeyboardInterrupt:
        print("interrupted at", step, flush=True)
    time.sleep(0.005)
"""


def test_ctrl_c_ends_a_pause_and_a_restart_inherits_no_command(viewer, tmp_path):
    def start(mode):
        command = [sys.executable, "-c", INTERRUPTED, tmp_path, mode]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    with start("debug") as trainer:
        try:
            viewer.wait_until_paused()
            trainer.send_signal(signal.SIGINT)
            assert trainer.stdout.readline() == "interrupted at 0\n"
            wait_for(lambda: viewer.status()["state"], "running")
            assert not (tmp_path / PAUSED).exists()
            viewer.break_on({"test": "non_finite"})
            viewer.pause()
        finally:
            trainer.kill()
    trainer.wait(PATIENCE_SECONDS)
    (killed,) = viewer.get("workers")["workers"]
    assert (killed["state"], killed["debug"]["dump"]) == ("killed", None)
    assert viewer.post([killed], command={"action": "step"}).status == 409

    with start("run") as trainer:
        try:
            wait_for(lambda: len(viewer.status()["breakpoints"]), 1)
            assert (viewer.status()["state"], viewer.status()["pause"]) == ("running", 0)
            assert not (tmp_path / PAUSED).exists()
        finally:
            trainer.kill()


def test_stored_channels_of_format_1_are_still_understood(viewer, tmp_path):
    shutil.copytree(ROOT / "tests/data/live-v1", tmp_path / "old")
    sample = ROOT / "tests/data/live-v1-debug"
    shutil.copytree(sample, tmp_path / "stored")
    wait_for(lambda: len(viewer.get("workers")["workers"]), 2)
    old, stored = viewer.get("workers")["workers"]
    assert old["debug"] is None
    assert stored["debug"]["tripped"]["step"] == "5"

    with Job(tmp_path / "run", healthy, debug=True):
        viewer.wait_until_paused("run")
        channel = tmp_path / "run" / CHANNEL
        session = json.loads((channel / "state.json").read_text())["session"]
        request = (sample / CHANNEL / "controls/viewer0001.json").read_text()
        (channel / "controls/viewer0001.json").write_text(request.replace("SESSION", session))
        wait_for(lambda: viewer.wait_until_paused("run")["step"], "2")
        assert viewer.status("run")["breakpoints"][0]["above"] == 100
