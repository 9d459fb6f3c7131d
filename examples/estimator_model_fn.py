"""A model_fn whose scalar and image summaries appear for both training and evaluation.

python examples/estimator_model_fn.py logs && tensorglass logs
"""

import sys

import numpy as np
import tensorflow.compat.v1 as tf

import tensorglass


def input_fn() -> tf.data.Dataset:
    images = np.random.default_rng(0).random((256, 8, 8, 1), dtype="float32")
    is_top_brighter = images[:, :4].sum(axis=(1, 2, 3)) > images[:, 4:].sum(axis=(1, 2, 3))
    examples = tf.data.Dataset.from_tensor_slices((images, is_top_brighter.astype("int64")))
    return examples.repeat().batch(32)


def model_fn(features: tf.Tensor, labels: tf.Tensor, mode: str) -> tf.estimator.EstimatorSpec:
    kernel = tf.get_variable("kernel", [64, 2])
    logits = tf.matmul(tf.reshape(features - 0.5, [-1, 64]), kernel, name="logits")
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    tf.summary.scalar("confidence", tf.reduce_mean(tf.reduce_max(tf.nn.softmax(logits), axis=1)))
    tf.summary.image("input", features, max_outputs=1)
    return tf.estimator.EstimatorSpec(
        mode,
        loss=loss,
        train_op=tf.train.AdamOptimizer(0.01).minimize(loss, tf.train.get_global_step()),
        eval_metric_ops={"accuracy": tf.metrics.accuracy(labels, tf.argmax(logits, axis=1))},
    )


def main(logdir: str) -> None:
    config = tf.estimator.RunConfig(model_dir=logdir, save_checkpoints_steps=100)
    hook = tensorglass.estimator.Hook(logdir)
    tf.estimator.train_and_evaluate(
        tf.estimator.Estimator(model_fn, config=config),
        tf.estimator.TrainSpec(input_fn, max_steps=200, hooks=[hook]),
        tf.estimator.EvalSpec(input_fn, steps=8, hooks=[hook], throttle_secs=0),
    )


if __name__ == "__main__":
    main(sys.argv[1])
