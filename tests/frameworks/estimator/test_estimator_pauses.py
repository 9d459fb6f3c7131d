"""A viewer pauses, inspects and steps real trainings and evaluations."""

import contextlib
import json
import os
import random
import signal
import socket

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from estimator_debugging import assert_planted, batches, estimator_in, in_background
from program import run, wait_for
from tensorglass import BreakError
from tensorglass.estimator import Hook

QUIET = {"trace_at": None}


def start_train_and_evaluate(folder):
    """It waits at its first step, and then at the second batch of its evaluation."""
    training = tf.estimator.TrainSpec(batches(*range(1, 9)), 8, [Hook(folder, debug=True, **QUIET)])
    hooks = [Hook(folder, break_on="nan", on_break="wait", **QUIET)]
    evaluation = tf.estimator.EvalSpec(batches(1, -2, 3, 4), hooks=hooks)
    estimator = estimator_in(folder)
    return in_background(lambda: tf.estimator.train_and_evaluate(estimator, training, evaluation))


@pytest.mark.warns
def test_break_inspect_step_and_continue(tmp_path, viewer):
    finish = start_train_and_evaluate(tmp_path)
    worker = viewer.paused()
    assert (worker["debug"]["step"], worker["debug"]["cause"]) == ("1", "start")
    capture = viewer.capture_of(worker)
    assert capture.first_bad is None
    assert capture.values("weights/weight").tolist() == [1, 2]
    passes = [row["pass"] for row in capture.rows if row["op"] in ("Sqrt", "SqrtGrad")]
    assert passes == ["forward", "backward"]

    viewer.order("step", [worker], count=2)
    worker = viewer.paused(after=worker)
    assert worker["debug"]["step"] == "3"
    assert viewer.capture_of(worker).values("IteratorGetNext") == 3

    breakpoints = [{"test": "max", "name": "^roots", "above": 3.3, "among": "ops"}]
    viewer.order("continue", [worker], breakpoints=breakpoints)
    worker = viewer.paused(after=worker)
    assert (worker["debug"]["step"], worker["debug"]["cause"]) == ("6", "breakpoint")

    viewer.order("continue", [worker], breakpoints=[])
    worker = viewer.paused("eval")
    assert (worker["debug"]["step"], worker["debug"]["cause"]) == ("8", "break_on")
    assert_planted(viewer.capture_of(worker).first_bad, "Sqrt")

    viewer.order("step", [worker])
    worker = viewer.paused("eval", after=worker)
    assert viewer.capture_of(worker).values("IteratorGetNext") == 3
    viewer.order("continue", [worker])
    metrics, _ = finish()
    assert metrics["global_step"] == 8


@pytest.mark.warns
def test_the_prompt_steps_to_a_backward_fault_and_continues(tmp_path, viewer):
    training = tf.estimator.TrainSpec(batches(1, 2, 3, 0), 4, [Hook(tmp_path, debug=True, **QUIET)])
    evaluation = tf.estimator.EvalSpec(batches(1))
    estimator = estimator_in(tmp_path)
    finish = in_background(lambda: tf.estimator.train_and_evaluate(estimator, training, evaluation))
    viewer.paused()
    script = "lt -n roots\nrun -t 1\npt IteratorGetNext:0\nrun -f has_inf_or_nan\nwhy\ncontinue\n"
    done = run("debug", tmp_path, input=script)
    assert done.returncode == 0, done.stdout + done.stderr
    for expected in ("roots:0", "step 2", "step 4", "SqrtGrad", "# planted"):
        assert expected in done.stdout
    assert finish()[0]["global_step"] == 4


@pytest.mark.parametrize("options", [{"debug": True}, {"break_on": "nan", "on_break": "wait"}])
@pytest.mark.warns
def test_ctrl_c_ends_a_pause_before_the_update(tmp_path, viewer, options):
    def interrupt():
        try:
            viewer.paused()
        finally:
            os.kill(os.getpid(), signal.SIGINT)

    estimator = estimator_in(tmp_path, save_checkpoints_steps=1)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    finish = in_background(interrupt)
    with pytest.raises(KeyboardInterrupt):
        estimator.train(batches(-1, 1), hooks=[Hook(tmp_path, **options, **QUIET)])
    signal.signal(signal.SIGINT, previous)
    finish()
    assert estimator.get_variable_value("weight").tolist() == [1, 2]


@pytest.fixture(scope="module")
def network():
    """Gives a function that builds it. TensorFlow fuses these ops, unless something parts them."""

    def build():
        tf.set_random_seed(0)
        random.seed(0)  # The layers draw their initialisers' seeds from it.
        number = tf.data.make_one_shot_iterator(tf.data.Dataset.range(10**9)).get_next()
        images = tf.layers.conv2d(tf.random.stateless_normal([4, 4, 5, 1], [number, 1]), 16, 3)
        images = tf.nn.elu(images + tf.layers.conv2d(tf.nn.relu(images), 16, 3, padding="same"))
        images = tf.nn.relu(tf.layers.batch_normalization(images, training=True))
        hidden = tf.layers.dense(tf.reshape(images, [4, 96]), 512, tf.nn.relu)
        loss = tf.reduce_mean(tf.square(tf.layers.dense(tf.nn.dropout(hidden, rate=0.5), 1) - 1))
        with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
            step = tf.train.get_or_create_global_step()
            return loss, tf.train.AdamOptimizer(0.01).minimize(loss, step)

    def train(hooks, is_done):
        """Each step's loss, and at the end every variable."""
        with tf.Graph().as_default():
            fetches, losses = build(), []
            variables = {variable.name: variable for variable in tf.global_variables()}
            with tf.train.SingularMonitoredSession(hooks) as session:
                while not is_done(len(losses)):
                    losses.append(session.run(fetches)[0])
                return losses, session.raw_session().run(variables)

    return train


@pytest.mark.parametrize(
    "options",
    [
        {"break_on": "nan"},
        {"break_on": "nan", "check": "ops"},
        {"break_on": {"test": "norm", "name": "gradients/", "above": 1e9}},
    ],
)
def test_checking_changes_no_bit(tmp_path, network, options):
    hooks = [Hook(tmp_path, **options, **QUIET)]
    np.testing.assert_equal(network(hooks, (8).__eq__), network([], (8).__eq__))


@pytest.mark.parametrize("options", [{}, {"break_on": "nan"}], ids=["unarmed", "armed"])
def test_pausing_changes_no_bit(tmp_path, viewer, network, options):
    is_over = []
    hooks = [Hook(tmp_path, **options, **QUIET)]
    finish = in_background(lambda: network(hooks, lambda _: bool(is_over)))
    try:
        wait_for(lambda: [bool(one["debug"]) for one in viewer.workers()], [True])
        viewer.order("pause")
        first = viewer.paused()
        viewer.order("step")
        second = viewer.paused(after=first)
        shown = viewer.capture_of(second)
        loss = shown.values("loss")
        assert {"RandomUniform", "Conv2DBackpropFilter"} < {row["op"] for row in shown.rows}
        assert ("update had been made" in shown.notes) == (not options)
    finally:
        is_over.append(True)
    viewer.order("continue")
    losses, variables = finish()
    assert int(first["debug"]["step"]) + 1 == int(second["debug"]["step"]) == len(losses)
    assert loss == pytest.approx(losses[-1], rel=1e-4)
    np.testing.assert_equal((losses, variables), network([], len(losses).__eq__))


def test_a_worker_breaks_before_it_spoils_the_parameter_servers_weights(
    tmp_path, viewer, monkeypatch
):
    with contextlib.ExitStack() as stack:
        listeners = {
            role: stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            for role in ("ps", "chief", "worker")
        }
        cluster = {role: [f"127.0.0.1:{one.getsockname()[1]}"] for role, one in listeners.items()}
    # TensorFlow cannot stop them.
    for role in cluster:
        tf.train.Server(cluster, role, 0)

    def start(role, scales, **options):
        task = {"cluster": cluster, "task": {"type": role, "index": 0}}
        monkeypatch.setenv("TF_CONFIG", json.dumps(task))
        estimator = estimator_in(tmp_path)
        hooks = [Hook(tmp_path, run=role, **options, **QUIET)]
        return estimator, in_background(lambda: estimator.train(batches(*scales), hooks=hooks))

    estimator, finish_chief = start("chief", [1, 1], debug=True)
    chief = viewer.paused(run="chief")
    _, finish_worker = start("worker", [1, 1, 0], break_on="nan")
    with pytest.raises(BreakError) as caught:
        finish_worker()
    capture = viewer.saved(caught.value.capture)
    assert caught.value.step == 3
    assert_planted(capture.first_bad, "SqrtGrad", "backward")
    assert capture.first_bad["device"] == "/job:worker/replica:0/task:0/device:CPU:0"
    assert capture.row("weight")["device"] == "/job:ps/replica:0/task:0/device:CPU:0"
    wait_for(
        lambda: [one["run"] for one in viewer.workers() if one["debug"]["tripped"]], ["worker"]
    )
    viewer.order("continue", [chief])
    finish_chief()
    assert estimator.get_variable_value("global_step") == 4
    assert np.isfinite(estimator.get_variable_value("weight")).all()
