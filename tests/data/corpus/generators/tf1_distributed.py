"""Estimator on a loopback cluster of one ps, one chief and one worker. Needs TensorFlow 1.14.

Usage: python tf1_distributed.py OUTPUT_DIR

TensorFlow 1.14's gRPC server listens on every interface whatever the cluster
spec says, so prefer to run this where only loopback exists (`unshare -n`).
"""

import glob
import json
import os
import socket
import subprocess
import sys
import time
from typing import Any

import numpy as np
import tensorflow as tf

MAX_STEPS = 120


class TraceHook(tf.train.SessionRunHook):
    """Traces this task's 5th step, and slows it so that both tasks get a share."""

    def __init__(self, out: str, task: str) -> None:
        self._out, self._task, self._calls = out, task, 0

    def before_run(self, run_context: Any) -> tf.train.SessionRunArgs:
        self._calls += 1
        options = None
        if self._calls == 5:
            options = tf.RunOptions(
                trace_level=tf.RunOptions.FULL_TRACE, output_partition_graphs=True
            )
        return tf.train.SessionRunArgs(tf.train.get_global_step(), options=options)

    def after_run(self, run_context: Any, run_values: Any) -> None:
        if self._calls == 5:
            step = int(run_values.results)
            if self._task == "chief":
                writer = tf.summary.FileWriterCache.get(self._out)
            else:
                writer = tf.summary.FileWriter(
                    os.path.join(self._out, self._task), run_context.session.graph
                )
            writer.add_run_metadata(run_values.run_metadata, f"{self._task}_step_{step}", step)
            writer.flush()
        if not os.path.isdir(os.path.join(self._out, "worker")) and self._task == "chief":
            time.sleep(0.6)


def input_fn() -> tf.data.Dataset:
    x = np.random.RandomState(0).randn(64, 4).astype(np.float32)
    y = x.dot(np.array([[1.0], [-2.0], [0.5], [0.0]], np.float32))
    return tf.data.Dataset.from_tensor_slices(({"x": x}, y)).repeat().batch(16)


def model_fn(
    features: dict[str, tf.Tensor], labels: tf.Tensor, mode: str
) -> tf.estimator.EstimatorSpec:
    hidden = tf.layers.dense(features["x"], 8, tf.nn.relu, name="hidden")
    loss = tf.losses.mean_squared_error(labels, tf.layers.dense(hidden, 1, name="output"))
    train_op = tf.train.GradientDescentOptimizer(0.02).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)


def run_task(out: str) -> None:
    config = tf.estimator.RunConfig(tf_random_seed=1, save_summary_steps=5, log_step_count_steps=20)
    tf.estimator.train_and_evaluate(
        tf.estimator.Estimator(model_fn, out, config),
        tf.estimator.TrainSpec(input_fn, MAX_STEPS, [TraceHook(out, config.task_type)]),
        tf.estimator.EvalSpec(input_fn),
    )
    tf.summary.FileWriterCache.clear()


def free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def main(out: str) -> None:
    cluster = {job: [free_address()] for job in ("ps", "chief", "worker")}
    tasks = {}
    try:
        for job in cluster:
            tf_config = json.dumps({"cluster": cluster, "task": {"type": job, "index": 0}})
            tasks[job] = subprocess.Popen(
                [sys.executable, __file__, out], env=dict(os.environ, TF_CONFIG=tf_config)
            )
        for job in ("chief", "worker"):
            if tasks[job].wait(timeout=150):
                raise RuntimeError(job + " failed")
    finally:
        for process in tasks.values():
            process.kill()
    for path in [*glob.glob(os.path.join(out, "model.ckpt*")), os.path.join(out, "checkpoint")]:
        os.remove(path)


if __name__ == "__main__":
    (run_task if "TF_CONFIG" in os.environ else main)(sys.argv[1])
