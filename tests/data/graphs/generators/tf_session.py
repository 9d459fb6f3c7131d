"""A compat.v1 session on two CPU devices, with resource variables and functional control flow.

Usage: python tf_session.py OUTPUT_DIR

placement.log is the standard error of a process with log_device_placement.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf
from host_name import rename_event_files


def build_model() -> tuple[tf.Tensor, tf.Tensor]:
    """The cond takes its true branch, and the loop makes four rounds."""
    x = tf.placeholder(tf.float32, [8, 4], name="x")
    with tf.device("/cpu:1"):
        w1 = tf.get_variable("layer1/w", [4, 6], use_resource=True)
    w2 = tf.get_variable("layer2/w", [6, 1], use_resource=True)
    hidden = tf.nn.relu(tf.matmul(x, w1, name="layer1/matmul"), name="layer1/relu")
    with tf.device("/cpu:1"):
        y = tf.matmul(hidden, w2, name="layer2/matmul")
    with tf.device("/gpu:0"):
        error = tf.subtract(y, 1.0, name="asks_for_gpu")
    loss = tf.reduce_mean(tf.square(error), name="loss")
    tf.nn.softmax(y, name="never_fetched")
    chosen = tf.cond(
        loss >= 0,
        lambda: tf.sqrt(loss, name="taken"),
        lambda: tf.exp(loss, name="not_taken"),
        name="choose",
    )
    _, result = tf.while_loop(
        lambda i, _: i < 4, lambda i, v: (i + 1, tf.cos(v, name="round")), [0, chosen], name="loop"
    )
    tf.summary.scalar("result", result)
    return x, loss


def train(out: Path) -> None:
    tf.disable_eager_execution()
    tf.enable_control_flow_v2()
    tf.set_random_seed(1)
    x, loss = build_model()
    fetches = [tf.summary.merge_all(), tf.train.GradientDescentOptimizer(0.1).minimize(loss)]
    initializer = tf.global_variables_initializer()
    meta_graph = tf.train.Saver().export_meta_graph(str(out / "checkpoint/model.ckpt.meta"))
    with tf.summary.FileWriter(str(out / "meta-graph-event")) as writer:
        writer.add_meta_graph(meta_graph)

    config = tf.ConfigProto(
        device_count={"CPU": 2}, allow_soft_placement=True, log_device_placement=True
    )
    feed = {x: np.random.RandomState(0).rand(8, 4)}
    with (
        tf.Session(config=config) as session,
        tf.summary.FileWriter(str(out / "session"), session.graph) as writer,
    ):
        session.run(initializer)
        for step, tag in enumerate(["trace_only", "with_partitions"], 1):
            options = tf.RunOptions(
                trace_level=tf.RunOptions.FULL_TRACE,
                output_partition_graphs=tag == "with_partitions",
            )
            metadata = tf.RunMetadata()
            writer.add_summary(session.run(fetches, feed, options, metadata)[0], step)
            writer.add_run_metadata(metadata, tag, step)


def main(out: Path) -> None:
    for folder in ("session", "checkpoint", "meta-graph-event"):
        shutil.rmtree(out / folder, ignore_errors=True)
        (out / folder).mkdir(parents=True)
    # Python's warnings would name the files of this installation.
    quiet = {**os.environ, "PYTHONWARNINGS": "ignore"}
    with (out / "session/placement.log").open("w") as log:
        command = [sys.executable, __file__, str(out), "train"]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=log, env=quiet, check=True)
    rename_event_files(out)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        tf.logging.set_verbosity(tf.logging.ERROR)
        train(Path(sys.argv[1]))
    else:
        main(Path(sys.argv[1]))
