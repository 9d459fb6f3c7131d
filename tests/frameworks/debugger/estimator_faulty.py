"""Trains healthily, waiting at its first step. Then its evaluation breaks, at the second batch.

python estimator_faulty.py LOGDIR
"""

import os
import sys

import numpy as np
import tensorflow.compat.v1 as tf

from tensorglass.estimator import Hook

STEPS = 12
EVALUATED_BATCHES = 3


def batches(count, faulty=None):
    points = np.random.default_rng(0).normal(size=(count, 8, 4)).astype(np.float32)
    scales = np.full((count, 8, 1), 2, np.float32)
    if faulty is not None:
        scales[faulty, 5] = -1
    features = {"points": points, "scales": scales}
    return tf.data.Dataset.from_tensor_slices((features, points.sum(axis=2, keepdims=True)))


def dense(name, inputs, width):
    with tf.variable_scope(name):
        kernel = tf.get_variable("kernel", [inputs.shape[1], width])
        return tf.matmul(inputs, kernel) + tf.get_variable("bias", [width])


def model_fn(features, labels, mode):
    hidden = tf.tanh(dense("hidden", features["points"], 6))
    if mode == tf.estimator.ModeKeys.TRAIN:
        hidden = tf.nn.dropout(hidden, rate=0.25)
    importance = tf.log(features["scales"], name="importance")  # planted
    loss = tf.reduce_mean(importance * tf.square(dense("fit", hidden, 1) - labels))
    train = tf.train.GradientDescentOptimizer(0.01).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train)


def main(logdir):
    config = tf.estimator.RunConfig(os.path.join(logdir, "model"), tf_random_seed=0)
    training = tf.estimator.TrainSpec(lambda: batches(STEPS), STEPS, [Hook(logdir, debug=True)])
    evaluation = tf.estimator.EvalSpec(
        lambda: batches(EVALUATED_BATCHES, faulty=1),
        hooks=[Hook(logdir, break_on="nan", on_break="wait")],
    )
    estimator = tf.estimator.Estimator(model_fn, config=config)
    tf.estimator.train_and_evaluate(estimator, training, evaluation)
    print("done", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
