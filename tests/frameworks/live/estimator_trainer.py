"""Trains a tiny Estimator into LOGDIR until its standard input closes, and reports each step."""

import json
import select
import sys

import tensorflow.compat.v1 as tf

from tensorglass.estimator import Hook

STEP_SECONDS = 0.05


def describe(array):
    values = array.astype(float)
    return {"min": values.min(), "max": values.max(), "mean": values.mean()}


class Report(tf.train.SessionRunHook):
    def __init__(self, within_step, after_step):
        self._within_step = within_step
        self._after_step = [tf.train.get_global_step(), after_step]

    def before_run(self, context):
        return tf.train.SessionRunArgs(self._within_step)

    def after_run(self, context, values):
        step, weights = context.session.run(self._after_step)
        tensors = {name: describe(array) for name, array in {**values.results, **weights}.items()}
        print(json.dumps({"step": int(step), "tensors": tensors}), flush=True)
        if select.select([sys.stdin], [], [], STEP_SECONDS)[0]:
            context.request_stop()


def input_fn():
    def make_batch(_):
        return tf.random.normal([4, 8, 8, 2]), tf.random.normal([4, 3])

    return tf.data.Dataset.range(1).repeat().map(make_batch)


def model_fn(features, labels, mode):
    kernel = tf.get_variable("conv/kernel", [3, 3, 2, 4])
    head = tf.get_variable("head/kernel", [4 * 6 * 6, 3])
    hidden = tf.nn.relu(tf.nn.conv2d(features, kernel, 1, "VALID"), name="hidden")
    loss = tf.reduce_mean(tf.square(tf.reshape(hidden, [4, -1]) @ head - labels))
    optimizer = tf.train.GradientDescentOptimizer(0.05)
    pairs = optimizer.compute_gradients(loss, [kernel, head])
    train = optimizer.apply_gradients(pairs, tf.train.get_global_step())
    report = Report(
        {"activations/hidden": hidden, "gradients/conv/kernel": pairs[0][0]},
        {"weights/head/kernel": head},
    )
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train, training_hooks=[report])


if __name__ == "__main__":
    logdir = sys.argv[1]
    tf.estimator.Estimator(model_fn, logdir).train(input_fn, hooks=[Hook(logdir)])
