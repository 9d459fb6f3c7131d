"""Summary ops are defined and evaluated, but add_summary is never called. Needs TensorFlow 1.14.

Usage: python tf1_graph_only.py OUTPUT_DIR
"""

import sys

import tensorflow as tf


def main(out: str) -> None:
    weights = tf.Variable([1.0, -2.0, 3.0], name="weights")
    loss = tf.reduce_sum(tf.square(weights), name="sum_of_squares")
    train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
    tf.summary.scalar("loss", loss)
    with tf.name_scope("stats"):
        tf.summary.scalar("max_weight", tf.reduce_max(weights))
        tf.summary.histogram("weights", weights)
    merged = tf.summary.merge_all()
    with tf.Session() as session, tf.summary.FileWriter(out, session.graph):
        session.run(tf.global_variables_initializer())
        for _ in range(5):
            session.run([train, merged])


if __name__ == "__main__":
    main(sys.argv[1])
