"""What BeholderHook leaves in a log folder. Needs TensorFlow 1.14 with TensorBoard 1.14.

Usage: python tf1_beholder.py OUTPUT_DIR
"""

import sys
import time

import numpy as np
import tensorflow as tf
from tensorboard.plugins.beholder import BeholderHook


def main(out: str) -> None:
    tf.set_random_seed(1)
    x = tf.constant(np.random.RandomState(0).rand(8, 16), tf.float32)
    hidden = tf.layers.dense(x, 12, tf.nn.relu, use_bias=False, name="hidden")
    loss = tf.reduce_mean(tf.square(tf.layers.dense(hidden, 4, use_bias=False, name="output") - 1))
    train = tf.train.GradientDescentOptimizer(0.1).minimize(loss, tf.train.create_global_step())
    hooks = [
        BeholderHook(out),
        tf.train.SummarySaverHook(1, output_dir=out, summary_op=tf.summary.scalar("loss", loss)),
    ]
    with tf.train.MonitoredSession(hooks=hooks) as session:
        for _ in range(6):
            session.run(train)
            time.sleep(0.15)  # Beholder draws at most ten frames a second.


if __name__ == "__main__":
    main(sys.argv[1])
