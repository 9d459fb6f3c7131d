"""A parameter server, a chief and a worker on this machine. Each that trains gets its own run.

python examples/estimator_cluster.py logs && tensorglass logs
"""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from typing import Any

STEPS_EACH = 150


def run_task(logdir: str) -> None:
    import tensorflow.compat.v1 as tf

    import tensorglass

    def input_fn() -> tuple[tf.Tensor, tf.Tensor]:
        points = tf.random.normal([32, 4])
        return points, tf.reduce_sum(points, axis=1, keepdims=True)

    def model_fn(features: tf.Tensor, labels: tf.Tensor, mode: str) -> tf.estimator.EstimatorSpec:
        fit = tf.matmul(features, tf.get_variable("slopes", [4, 1]), name="fit")
        loss = tf.losses.mean_squared_error(labels, fit)
        train = tf.train.GradientDescentOptimizer(0.01).minimize(loss, tf.train.get_global_step())
        hook = tensorglass.estimator.Hook(logdir)
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train, training_hooks=[hook])

    class StopAfterOwnSteps(tf.train.SessionRunHook):  # type: ignore[misc]
        """With a limit on the global step, so short a job could end before a worker had joined."""

        steps = 0

        def after_run(self, run_context: Any, run_values: Any) -> None:
            self.steps += 1
            if self.steps == STEPS_EACH:
                run_context.request_stop()

    config = tf.estimator.RunConfig(model_dir=logdir)
    server = tf.train.Server(config.cluster_spec, config.task_type, config.task_id)
    if config.task_type == "ps":
        server.join()
    # A worker that finds no model yet would look again only after 30 seconds.
    while not config.is_chief and not tf.train.latest_checkpoint(logdir):
        time.sleep(0.05)
    tf.estimator.Estimator(model_fn, config=config).train(input_fn, hooks=[StopAfterOwnSteps()])


def launch(logdir: str) -> int:
    with contextlib.ExitStack() as stack:
        cluster = {}
        for role in ("ps", "chief", "worker"):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            cluster[role] = [f"127.0.0.1:{listener.getsockname()[1]}"]

    def start(role: str) -> subprocess.Popen[bytes]:
        config = json.dumps({"cluster": cluster, "task": {"type": role, "index": 0}})
        return subprocess.Popen(
            [sys.executable, __file__, logdir], env={**os.environ, "TF_CONFIG": config}
        )

    tasks = {role: start(role) for role in cluster}
    try:
        return tasks["chief"].wait() or tasks["worker"].wait()
    finally:
        for task in tasks.values():
            task.kill()
            task.wait()


if __name__ == "__main__":
    sys.exit((run_task if "TF_CONFIG" in os.environ else launch)(sys.argv[1]))
