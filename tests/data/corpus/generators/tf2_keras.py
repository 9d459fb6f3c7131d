"""Keras callback plus every tf.summary kind. Needs TensorFlow 2.19, Keras 3 and TensorBoard 2.19.

Usage: python tf2_keras.py OUTPUT_DIR
"""

import os
import sys

import keras
import numpy as np
import tensorflow as tf
from tensorboard.plugins import projector
from tensorboard.plugins.custom_scalar import layout_pb2
from tensorboard.plugins.custom_scalar import summary as custom_scalar
from tensorboard.plugins.hparams import api as hp
from tensorboard.plugins.mesh import summary_v2 as mesh
from tensorboard.plugins.pr_curve import summary as pr_curve

RNG = np.random.default_rng(0)


def fit(out: str) -> None:
    keras.utils.set_random_seed(1)
    x = RNG.random((96, 6), np.float32)
    y = (x[:, :3].sum(1) > x[:, 3:].sum(1)).astype(np.int32)
    model = keras.Sequential(
        [
            keras.Input((6,)),
            keras.layers.Dense(8, activation="relu", name="hidden"),
            keras.layers.Dropout(0.1, name="dropout"),
            keras.layers.Dense(2, name="logits"),
        ]
    )
    model.compile(
        keras.optimizers.Adam(0.03),
        keras.losses.SparseCategoricalCrossentropy(True),
        metrics=["accuracy"],
    )
    callback = keras.callbacks.TensorBoard(
        out, histogram_freq=1, write_graph=True, profile_batch=(2, 4)
    )
    model.fit(x, y, 16, epochs=5, validation_split=1 / 3, callbacks=[callback], verbose=0)


def summaries(out: str) -> None:
    charts = [
        layout_pb2.Chart(
            title="waves", multiline=layout_pb2.MultilineChartContent(tag=["wave/.*"])
        ),
        layout_pb2.Chart(
            title="band",
            margin=layout_pb2.MarginChartContent(
                series=[
                    layout_pb2.MarginChartContent.Series(
                        value="band/mid", lower="band/low", upper="band/high"
                    )
                ]
            ),
        ),
    ]
    layout = layout_pb2.Layout(category=[layout_pb2.Category(title="signals", chart=charts)])
    corners = np.array([[[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]], np.float32)
    faces = np.array([[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]], np.int32)
    with tf.summary.create_file_writer(out).as_default():
        tf.summary.experimental.write_raw_pb(custom_scalar.pb(layout).SerializeToString(), step=0)
        for step in range(30):
            tf.summary.scalar("wave/sin", np.sin(step / 4), step, description="A *sine* wave.")
            tf.summary.scalar("wave/cos", np.cos(step / 4), step)
            for name, offset in (("low", -1), ("mid", 0), ("high", 1)):
                tf.summary.scalar("band/" + name, step / 10 + offset, step)
        for step in range(3):
            tf.summary.image("noise", RNG.random((2, 8, 12, 3)), step)
            tf.summary.audio(
                "tone",
                np.sin(np.arange(400, dtype=np.float32) * 0.3)[None, :, None] / 2,
                8000,
                step,
            )
            tf.summary.text(
                "markdown", f"# Step {step}\n\n| a | b |\n|---|---|\n| 1 | `two` |", step
            )
            tf.summary.text("matrix", [["name", "value"], ["step", str(step)]], step)
            tf.summary.histogram("normal", RNG.normal(step, 1, 500), step)
            tf.summary.histogram("constant", [2.0, 2.0], step)
            tf.summary.histogram("empty", tf.zeros([0]), step)
            labels = RNG.random(100) > 0.5
            scores = np.clip(RNG.normal(0.35 + 0.3 * labels, 0.2), 0, 1)
            curve = pr_curve.pb("classifier", labels, scores, num_thresholds=11)
            tf.summary.experimental.write_raw_pb(curve.SerializeToString(), step=step)
            mesh.mesh(
                "tetrahedron",
                corners * (step + 1),
                faces,
                (corners * 255).astype(np.int32),
                step=step,
            )


def traced(out: str) -> None:
    @tf.function
    def collatz_length(n: tf.Tensor) -> tf.Tensor:
        count = tf.constant(0)
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            count += 1
        return count

    with tf.summary.create_file_writer(out).as_default():
        tf.summary.trace_on(graph=True)
        collatz_length(tf.constant(6))
        tf.summary.trace_export("collatz", step=0)


def profiled(out: str) -> None:
    square = tf.function(lambda m: tf.reduce_sum(tf.nn.relu(m @ m)))
    matrix = tf.ones((64, 64))
    square(matrix)
    with tf.profiler.experimental.Profile(out):
        for step in range(3):
            with tf.profiler.experimental.Trace("train", step_num=step, _r=1):
                square(matrix)


def sweep(out: str) -> None:
    units = hp.HParam("units", hp.Discrete([4, 8]))
    rate = hp.HParam("rate", hp.RealInterval(0.001, 0.1))
    optimizer = hp.HParam("optimizer", hp.Discrete(["adam", "sgd"]))
    bias = hp.HParam("bias", hp.Discrete([True, False]))
    with tf.summary.create_file_writer(out).as_default():
        hp.hparams_config(
            [units, rate, optimizer, bias], [hp.Metric("accuracy", display_name="Accuracy")]
        )
    trials = [(4, 0.01, "adam", True), (8, 0.01, "sgd", True), (8, 0.1, "adam", False)]
    for index, values in enumerate(trials):
        with tf.summary.create_file_writer(os.path.join(out, f"trial-{index}")).as_default():
            hp.hparams(dict(zip((units, rate, optimizer, bias), values, strict=False)))
            for step in range(3):
                tf.summary.scalar("accuracy", 0.5 + 0.125 * index + step / 32, step)


def embedding(out: str) -> None:
    os.makedirs(out)
    tf.train.Checkpoint(embedding=tf.Variable(RNG.random((12, 5), np.float32))).save(
        os.path.join(out, "embedding.ckpt")
    )
    with open(os.path.join(out, "metadata.tsv"), "w") as labels:
        labels.writelines(f"word{index}\n" for index in range(12))
    config = projector.ProjectorConfig()
    config.embeddings.add(
        tensor_name="embedding/.ATTRIBUTES/VARIABLE_VALUE", metadata_path="metadata.tsv"
    )
    projector.visualize_embeddings(out, config)


def main(out: str) -> None:
    for part in (fit, summaries, traced, profiled, sweep, embedding):
        part(os.path.join(out, part.__name__))


if __name__ == "__main__":
    main(sys.argv[1])
