"""Estimator that alternates training and evaluation. Needs TensorFlow 1.14.

Usage: python tf1_estimator.py OUTPUT_DIR
"""

import glob
import os
import sys
from typing import Any

import numpy as np
import tensorflow as tf

ROUNDS = 3
STEPS_PER_ROUND = 20


class TraceHook(tf.train.SessionRunHook):
    """Writes FULL_TRACE run metadata for the 6th step of each train() call."""

    def __init__(self, out: str) -> None:
        self._out = out
        self._calls = 0

    def begin(self) -> None:
        self._calls = 0

    def before_run(self, run_context: Any) -> tf.train.SessionRunArgs:
        self._calls += 1
        options = tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE) if self._calls == 6 else None
        return tf.train.SessionRunArgs(tf.train.get_global_step(), options=options)

    def after_run(self, run_context: Any, run_values: Any) -> None:
        if self._calls == 6:
            step = int(run_values.results)
            writer = tf.summary.FileWriterCache.get(self._out)
            writer.add_run_metadata(run_values.run_metadata, f"step_{step}", step)
            writer.flush()


def input_fn() -> tf.data.Dataset:
    rng = np.random.RandomState(0)
    x = rng.rand(64, 8, 8, 1).astype(np.float32)
    y = (x[:, :4].mean(axis=(1, 2, 3)) > x[:, 4:].mean(axis=(1, 2, 3))).astype(np.int32)
    return tf.data.Dataset.from_tensor_slices(({"x": x}, y)).repeat().batch(16)


def model_fn(
    features: dict[str, tf.Tensor], labels: tf.Tensor, mode: str
) -> tf.estimator.EstimatorSpec:
    net = tf.layers.conv2d(features["x"], 2, 3, activation=tf.nn.relu, name="conv")
    net = tf.layers.dense(tf.reshape(net, [-1, 72]), 8, tf.nn.tanh, name="hidden")
    logits = tf.layers.dense(net, 2, name="logits")
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    predicted = tf.argmax(logits, 1, output_type=tf.int32)
    if mode == tf.estimator.ModeKeys.EVAL:
        metrics = {"accuracy": tf.metrics.accuracy(labels, predicted)}
        return tf.estimator.EstimatorSpec(mode, loss=loss, eval_metric_ops=metrics)
    step = tf.train.get_global_step()
    tf.summary.scalar("accuracy", tf.reduce_mean(tf.cast(tf.equal(labels, predicted), tf.float32)))
    tf.summary.image("input", features["x"], max_outputs=2)
    tf.summary.histogram("hidden/activations", net)
    tf.summary.text("note", tf.strings.join(["**step** ", tf.as_string(step)]))
    tone = 0.5 * tf.sin(tf.range(400.0) * (0.2 + tf.cast(step, tf.float32) / 200))
    tf.summary.audio("tone", tone[None, :], 8000, max_outputs=1)
    train_op = tf.train.AdamOptimizer(0.02).minimize(loss, step)
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)


def main(out: str) -> None:
    config = tf.estimator.RunConfig(tf_random_seed=1, save_summary_steps=5, log_step_count_steps=10)
    estimator = tf.estimator.Estimator(model_fn, out, config)
    for _ in range(ROUNDS):
        profiler = tf.train.ProfilerHook(save_steps=15, output_dir=out, show_memory=True)
        estimator.train(input_fn, hooks=[TraceHook(out), profiler], steps=STEPS_PER_ROUND)
        estimator.evaluate(input_fn, steps=4)
    tf.summary.FileWriterCache.clear()
    for path in [*glob.glob(os.path.join(out, "model.ckpt*")), os.path.join(out, "checkpoint")]:
        os.remove(path)


if __name__ == "__main__":
    main(sys.argv[1])
