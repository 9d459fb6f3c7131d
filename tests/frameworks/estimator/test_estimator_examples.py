"""The scripts in examples/, with the hook at its defaults."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from estimator_logs import EXAMPLES, Run, assert_healthy, run_example, standing_steps
from graphs import Report


@pytest.fixture(scope="module")
def canned(tmp_path_factory):
    return run_example("canned", tmp_path_factory.mktemp("canned"))


@pytest.fixture(scope="module")
def custom(tmp_path_factory):
    return run_example("model_fn", tmp_path_factory.mktemp("custom"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    logdir = tmp_path_factory.mktemp("cluster")
    command = [sys.executable, EXAMPLES / "estimator_cluster.py", logdir]
    job = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    try:
        _, errors = job.communicate(timeout=300)
    except subprocess.TimeoutExpired:
        os.killpg(job.pid, signal.SIGKILL)
        raise
    assert job.returncode == 0, errors
    assert "tensorglass: " not in errors
    return logdir


def test_a_canned_estimators_summaries_are_not_doubled(canned):
    assert Run(canned).steps("loss") == standing_steps(canned, "loss") == [1, 101, 201]
    assert Run(canned / "eval").steps("loss") == [250]
    assert_healthy(canned)


def test_the_hooks_own_records_stand_beside_estimators(canned):
    run = Run(canned)
    assert run.steps("steps_per_second") == [100, 200]
    [histogram] = run.Histograms("weights/linear/linear_model/x/weights")
    assert (histogram.step, histogram.histogram_value.num) == (1, 4)
    assert standing_steps(canned, "norms/weights") == [1]


def test_one_early_step_is_traced_with_partitions_and_a_timeline(canned):
    run = Run(canned)
    assert run.traces() == [("step_3", 3)]
    metadata = run.RunMetadata("step_3")
    assert metadata.partition_graphs
    events = json.loads((canned / "timeline-3.json").read_text())["traceEvents"]
    timed = [event for event in events if event["ph"] == "X"]
    assert len(timed) == sum(len(device.node_stats) for device in metadata.step_stats.dev_stats) > 0


@pytest.mark.parametrize("run", [".", "eval"])
def test_the_graph_of_training_and_of_evaluation_is_coloured(custom, run):
    report = Report(custom, "--run", run)
    assert report.nodes["logits"]["status"] == "ran"
    assert report.nodes["logits"]["device_source"] == "measured"
    assert report.nodes["Adam/update_kernel/ResourceApplyAdam"]["status"] == (
        "ran" if run == "." else "not_run"
    )


@pytest.mark.parametrize(("run", "steps"), [(".", [1, 101]), ("eval", [100, 200])])
def test_model_fns_summaries_appear_for_training_and_evaluation(custom, run, steps):
    logged = Run(custom / run)
    assert logged.steps("confidence") == standing_steps(custom, "confidence", run) == steps
    assert logged.steps("input/image", "Images") == steps
    assert logged.steps("loss") == steps


def test_an_evaluation_in_the_middle_does_not_disturb_the_training(custom):
    assert Run(custom).steps("steps_per_second") == [100, 200]
    assert Run(custom / "eval").traces() == [("step_100", 100)]
    assert_healthy(custom)


def test_a_plain_session(tmp_path):
    run = Run(run_example("session", tmp_path))
    assert run.steps("loss") == [1, 100, 200, 300]
    assert np.all(np.diff([loss for _, loss in run.points("loss")]) < 0)
    assert run.traces() == [("step_3", 3)]
    assert Report(tmp_path).nodes["fit"]["status"] == "ran"
    assert_healthy(tmp_path)


@pytest.mark.parametrize("role", ["chief", "worker"])
def test_each_worker_of_a_cluster_has_its_own_run_and_trace(cluster, role):
    name = f"{role}-0"
    run = Run(cluster / name)
    [(tag, step)] = run.traces()
    assert tag == f"{name}_step_{step}"
    [first] = run.steps("weights/slopes", "Histograms")
    assert first + 2 <= step <= 300
    assert (cluster / name / f"timeline-{step}.json").is_file()
    assert run.RunMetadata(tag).partition_graphs
    assert "fit" in {node.name for node in run.Graph().node}
    report = Report(cluster, "--run", name, "--trace", tag)
    assert report.placement("fit") == (f"/job:{role}/replica:0/task:0/device:CPU:0", "measured")
    assert report.nodes["slopes"]["device"].startswith("/job:ps/")


def test_a_worker_saves_the_summaries_that_estimator_saves_only_for_the_chief(cluster):
    assert len(Run(cluster / "worker-0").steps("loss")) >= 2
    assert Run(cluster).steps("loss")
    assert "loss" not in Run(cluster / "chief-0").Tags()["scalars"]
    assert_healthy(cluster)
