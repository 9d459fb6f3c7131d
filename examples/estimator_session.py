"""A plain MonitoredTrainingSession, which TensorFlow still has after Estimator.

python examples/estimator_session.py logs && tensorglass logs
"""

import sys

import numpy as np
import tensorflow.compat.v1 as tf

import tensorglass


def main(logdir: str) -> None:
    random = np.random.default_rng(0)
    with tf.Graph().as_default():
        points = tf.placeholder(tf.float32, [None, 3], name="points")
        targets = tf.placeholder(tf.float32, [None, 1], name="targets")
        slopes = tf.get_variable("slopes", [3, 1])
        loss = tf.reduce_mean(tf.square(tf.matmul(points, slopes, name="fit") - targets))
        tf.summary.scalar("loss", loss)
        optimizer = tf.train.GradientDescentOptimizer(0.01)
        train = optimizer.minimize(loss, tf.train.get_or_create_global_step())

        with tf.train.MonitoredTrainingSession(
            hooks=[tensorglass.estimator.Hook(logdir)]
        ) as session:
            for _ in range(300):
                batch = random.normal(size=(16, 3))
                session.run(train, {points: batch, targets: batch @ [[1], [2], [3]]})


if __name__ == "__main__":
    main(sys.argv[1])
