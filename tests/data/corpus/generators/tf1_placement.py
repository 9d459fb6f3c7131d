"""Device placement on two CPU devices, with and without graph rewriting. Needs TensorFlow 1.14.

Usage: python tf1_placement.py OUTPUT_DIR

Each run folder gets placement.log: the standard output of log_device_placement.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

Model = tuple[tf.Tensor, Any, dict[tf.Tensor, Any]]


def dense_model() -> Model:
    """A few ops ask for a device; most are left to the placer."""
    x = tf.placeholder(tf.float32, [8, 4], name="x")
    with tf.device("/cpu:1"):
        w1 = tf.get_variable("layer1/w", [4, 6])
    w2 = tf.get_variable("layer2/w", [6, 1])
    hidden = tf.nn.relu(tf.matmul(x, w1, name="layer1/matmul"), name="layer1/relu")
    with tf.device("/device:CPU:1"):
        y = tf.matmul(hidden, w2, name="layer2/matmul")
    with tf.device("/gpu:0"):
        error = tf.subtract(y, 1.0, name="asks_for_gpu")
    loss = tf.reduce_mean(tf.square(error), name="loss")
    tf.nn.softmax(y, name="never_fetched")
    train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
    return loss, train, {x: np.random.RandomState(0).rand(8, 4)}


def rewritten_model() -> Model:
    """Every op feeds the result, yet the optimiser folds, merges and fuses many away."""
    x = tf.placeholder(tf.float32, [2, 6, 6, 1], name="x")
    kernel = tf.get_variable("conv/kernel", [3, 3, 1, 2])
    bias = tf.get_variable("conv/bias", [2])
    net = tf.nn.conv2d(x, kernel, [1, 1, 1, 1], "SAME", name="conv/conv2d")
    net = tf.nn.relu(tf.nn.bias_add(net, bias, name="conv/bias_add"), name="conv/relu")
    scale = tf.multiply(
        tf.constant(2.0, name="fold/two"), tf.constant(3.0, name="fold/three"), name="fold/six"
    )
    net = tf.identity(tf.multiply(net, scale, name="scaled"), name="passthrough")
    with tf.device("/cpu:1"):
        a, b = tf.tanh(net, name="twin_a"), tf.tanh(net, name="twin_b")
        c, d = tf.sigmoid(net, name="sigmoid"), tf.sin(net, name="sin")
        total = tf.add(tf.add(tf.add(a, b, name="sum/ab"), c, name="sum/abc"), d, name="sum/abcd")
    loss = tf.reduce_mean(tf.multiply(total, 1.0, name="times_one"), name="loss")
    return loss, [], {x: np.random.RandomState(0).rand(2, 6, 6, 1)}


def control_flow_model() -> Model:
    """A hash table, a cond whose false branch is dead, and a loop of five rounds."""
    words = tf.placeholder(tf.string, [3], name="words")
    initializer = tf.lookup.KeyValueTensorInitializer(
        ["a", "b", "c"], [1, 2, 3], value_dtype=tf.int64
    )
    table = tf.lookup.StaticHashTable(initializer, -1, name="vocab")
    total = tf.reduce_sum(tf.cast(table.lookup(words), tf.float32), name="total")
    chosen = tf.cond(
        total > 0, lambda: tf.sqrt(total, name="taken"), lambda: tf.exp(total, name="not_taken")
    )
    with tf.device("/cpu:1"):
        _, result = tf.while_loop(
            lambda i, _: i < 5, lambda i, v: (i + 1, tf.cos(v, name="body")), [0, chosen]
        )
    return tf.identity(result, name="loss"), [], {words: ["a", "c", "zzz"]}


RUNS: dict[str, Callable[[], Model]] = {
    "placed": dense_model,
    "placed-no-partition-graphs": dense_model,
    "placed-unoptimized": dense_model,
    "rewritten": rewritten_model,
    "control-flow": control_flow_model,
}


def write_run(out: str, run: str) -> None:
    tf.set_random_seed(1)
    loss, train, feed = RUNS[run]()
    summary = tf.summary.scalar("loss_value", loss)
    init = [tf.global_variables_initializer(), tf.tables_initializer()]
    config = tf.ConfigProto(
        device_count={"CPU": 2}, allow_soft_placement=True, log_device_placement=True
    )
    if run == "placed-unoptimized":
        config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
        config.graph_options.rewrite_options.disable_meta_optimizer = True
    with (
        tf.Session(config=config) as session,
        tf.summary.FileWriter(os.path.join(out, run), session.graph) as writer,
    ):
        session.run(init)
        for step in range(3):
            traces = {1: ("trace_only", False), 2: ("with_partitions", True)}
            if run == "placed-no-partition-graphs":
                del traces[2]
            options, metadata = tf.RunOptions(), tf.RunMetadata()
            if step in traces:
                options = tf.RunOptions(
                    trace_level=tf.RunOptions.FULL_TRACE, output_partition_graphs=traces[step][1]
                )
            writer.add_summary(session.run([summary, train], feed, options, metadata)[0], step)
            if step in traces:
                writer.add_run_metadata(metadata, traces[step][0], step)


def main(out: str) -> None:
    for run in RUNS:
        os.makedirs(os.path.join(out, run))
        with open(os.path.join(out, run, "placement.log"), "w") as log:
            subprocess.run([sys.executable, __file__, out, run], stdout=log, check=True)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        write_run(sys.argv[1], sys.argv[2])
    else:
        main(sys.argv[1])
