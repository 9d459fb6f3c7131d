import copy
import json
import os
import subprocess
import threading
from collections import namedtuple
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

from program import wait_for
from tensorglass import Monitor
from tensorglass._monitoring import schedule
from written import accumulate, run_script, scalars_in, steps_in

WEIGHTS = {"weights": {"a": np.array([3.0, 4.0]), "b": np.array([[12]])}}


def train(monitor, steps, tensors=WEIGHTS, **more):
    with monitor:
        for step in steps:
            monitor.step(step, tensors=tensors, **more)


def test_by_default_scalars_come_every_100_steps_and_histograms_every_1000(tmp_path):
    train(Monitor(tmp_path), range(2001), scalars={"loss": 0.5})
    assert scalars_in(tmp_path, "loss") == [(step, 0.5) for step in range(0, 2001, 100)]
    assert steps_in(tmp_path, "weights/a") == [0, 1000, 2000]
    assert scalars_in(tmp_path, "norms/weights/a")[-1] == (2000, 5)
    assert scalars_in(tmp_path, "norms/weights")[-1] == (2000, 13)
    assert steps_in(tmp_path, "steps_per_second") == list(range(100, 2001, 100))


def test_steps_that_jump_or_go_back_are_logged_in_place_of_the_multiple(tmp_path):
    steps = np.array([7, 9, 12, 19, 35, 3, 4, 10])
    train(Monitor(tmp_path, scalars_every=10, histograms_every=None), steps)
    assert steps_in(tmp_path, "norms/weights") == [7, 12, 35, 3, 10]
    assert accumulate(tmp_path).Tags()["histograms"] == []


@pytest.mark.parametrize("interval", ["90s", "1.5m", timedelta(seconds=90)])
def test_an_interval_may_be_a_time(monkeypatch, interval):
    every = schedule.Every(interval, "scalars_every")
    due = []
    for step in range(10):
        monkeypatch.setattr(schedule.time, "monotonic", lambda step=step: 40.0 * step)
        due += [step] * every.take(step)
    assert due == [0, 3, 6, 9]


@pytest.mark.parametrize(
    ("options", "steps", "traced"),
    [
        ({}, range(500, 600), [502]),
        ({"trace_at": None}, range(10), []),
        ({"trace_at": 0}, range(10), [0]),
        ({"trace_at": range(4, 10**12)}, range(7), [4, 5, 6]),
        ({"trace_at": [9, 2, 15]}, range(4, 20, 4), [12, 16]),
        ({"trace_every": 10}, range(25), [2, 10, 20]),
    ],
)
def test_traces_come_early_or_at_chosen_steps(tmp_path, options, steps, traced):
    monitor = Monitor(tmp_path, **options)
    assert [step for step in steps if monitor.trace_is_due(step)] == traced


@pytest.mark.parametrize(
    "options",
    [
        {"scalars_every": 0},
        {"scalars_every": True},
        {"histograms_every": 2.5},
        {"trace_every": "10"},
        {"trace_at": "late"},
        {"system_metrics": 5},
    ],
)
def test_a_wrong_option_raises_at_once_and_is_named(tmp_path, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Monitor(tmp_path, **options)


def test_trees_are_flattened_and_functions_are_called_only_when_due(tmp_path):
    calls = []
    layer = namedtuple("Layer", "kernel bias")

    def fetch():
        calls.append(1)
        net = [layer(np.ones(4), None), layer(np.array([3j, 4]), np.zeros(0))]
        return {"net": net, "scale": np.float32(2), "live only": lambda: calls.append(1)}

    train(Monitor(tmp_path), range(250), fetch)
    assert len(calls) == 3
    tags = accumulate(tmp_path).Tags()
    assert tags["histograms"] == ["net/0/kernel", "net/1/kernel"]
    assert scalars_in(tmp_path, "norms/net/1/kernel")[0] == (0, 5)
    assert scalars_in(tmp_path, "scale")[0] == (0, 2)


def test_each_failure_warns_once_and_the_rest_is_still_logged(tmp_path, caplog):
    tensors = {"text": "a", "more text": "b", **WEIGHTS}
    train(
        Monitor(tmp_path, scalars_every=1), [0, "one", None, 3], tensors, scalars={"loss": [1, 2]}
    )
    assert steps_in(tmp_path, "norms/weights") == [0, 3]
    assert [message.split(": ")[1:3] for message in caplog.messages] == [
        ["Could not log a tensor ('text')", "TypeError"],
        ["Could not log a scalar ('loss')", "ValueError"],
        ["Could not log a step", "TypeError"],
    ]


def test_an_interrupt_is_not_swallowed(tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(Monitor(tmp_path), [0], interrupt)


def test_a_folder_that_cannot_be_written_is_one_warning(tmp_path, caplog):
    (tmp_path / "file").touch()
    train(Monitor(tmp_path / "file/run"), range(500))
    [warning] = caplog.messages
    assert "Not a directory" in warning


def tf_config(role, index):
    cluster = {"chief": ["a:1"], "worker": ["b:1", "c:1"]}
    return {"TF_CONFIG": json.dumps({"cluster": cluster, "task": {"type": role, "index": index}})}


@pytest.mark.parametrize(
    ("environment", "run"),
    [
        ({}, "."),
        ({"TF_CONFIG": "{}"}, "."),
        (tf_config("chief", 0), "chief-0"),
        ({**tf_config("worker", 1), "SLURM_PROCID": "5", "SLURM_NTASKS": "9"}, "worker-1"),
        (tf_config("../up", 1), "___up-1"),
        ({"RANK": "0", "WORLD_SIZE": "1"}, "."),
        ({"RANK": "3", "WORLD_SIZE": "8", "SLURM_PROCID": "0", "SLURM_NTASKS": "2"}, "rank-3"),
        ({"SLURM_PROCID": "1", "SLURM_NTASKS": "2"}, "rank-1"),
        ({"SLURM_PROCID": "0", "SLURM_NTASKS": "4", "SLURM_STEP_NUM_TASKS": "1"}, "."),
        ({"RANK": "first", "WORLD_SIZE": "2"}, "."),
    ],
)
def test_each_worker_gets_its_own_run(tmp_path, monkeypatch, caplog, environment, run):
    monitor = Monitor(tmp_path)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    train(monitor, [0])
    assert [file.parent for file in tmp_path.rglob("*tfevents*")] == [tmp_path / run]
    assert caplog.messages == []


def test_a_broken_tf_config_warns_and_a_given_run_wins(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("TF_CONFIG", "{'task': 1}")
    assert Monitor(tmp_path, run="mine").logdir == str(tmp_path / "mine")
    assert caplog.messages == []
    assert Monitor(tmp_path).logdir == str(tmp_path)
    assert "TF_CONFIG is not JSON" in caplog.text


def test_a_running_monitor_can_be_copied(tmp_path):
    with Monitor(tmp_path, system_metrics=True) as monitor:
        monitor.step(0, WEIGHTS)
        train(copy.deepcopy(monitor), [100])
    assert sorted(steps_in(tmp_path, "norms/weights")) == [0, 100]


def test_a_monitor_that_is_dropped_stops_sampling(tmp_path):
    before = set(threading.enumerate())
    monitor = Monitor(tmp_path, system_metrics="1h")
    monitor.step(7)
    [sampler] = set(threading.enumerate()) - before
    del monitor
    wait_for(sampler.is_alive, False)
    wait_for(lambda: steps_in(tmp_path, "system/memory_percent"), [7])


def test_system_metrics_cover_the_processor_the_memory_and_each_gpu(tmp_path):
    source = Path(__file__).with_name("fake_nvml.c")
    library = tmp_path / "libnvidia-ml.so.1"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    code = """
        import time
        ballast = b"x" * 200_000_000
        with tensorglass.Monitor(logdir, system_metrics="1h") as monitor:
            monitor.step(7)
            until = time.process_time() + 0.1
            while time.process_time() < until:
                pass
    """
    result = run_script(code, tmp_path, env={**os.environ, "LD_LIBRARY_PATH": str(tmp_path)})
    assert result.stderr == ""
    events = accumulate(tmp_path)
    found = {
        tag.removeprefix("system/"): events.Scalars(tag)[0] for tag in events.Tags()["scalars"]
    }
    assert {event.step for event in found.values()} == {7}
    assert 200 < found.pop("process_memory_mb").value < 400
    assert found.pop("process_cpu_percent").value > 0
    assert all(0 < found.pop(tag).value <= 100 for tag in ["cpu_percent", "memory_percent"])
    assert {tag: event.value for tag, event in found.items()} == {
        "gpu0/utilization_percent": 87,
        "gpu0/memory_mb": 20000,
        "gpu0/memory_percent": 25,
        "gpu0/power_watts": 250.5,
        "gpu1/memory_mb": 0,
        "gpu1/memory_percent": 0,
        "gpu1/power_watts": 60,
    }
