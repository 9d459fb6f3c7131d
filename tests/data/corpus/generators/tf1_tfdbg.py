"""tfdbg v1 dumps of a model whose op `loss/log` first yields NaN in run 3 (from 0).

Needs TensorFlow 1.14.
Usage: python tf1_tfdbg.py OUTPUT_DIR
"""

import os
import sys

import tensorflow as tf
from tensorflow.python import debug as tf_debug


def main(out: str) -> None:
    level = tf.Variable([2.5, 4.5, 9.0], name="level")
    with tf.name_scope("loss"):
        shifted = tf.subtract(level, 0.25, name="shifted")
        loss = tf.reduce_sum(tf.log(shifted, name="log"), name="total")
    with tf.control_dependencies([loss]):
        update = tf.assign_sub(level, [1.0, 1.0, 1.0], name="update").op
    summary = tf.summary.scalar("loss_value", loss)

    def health(fetches: object, feeds: object) -> tf_debug.WatchOptions:
        return tf_debug.WatchOptions(["DebugNumericSummary"], node_name_regex_whitelist="loss/.*")

    os.makedirs(out)
    with (
        tf.Session() as session,
        tf.summary.FileWriter(os.path.join(out, "events"), session.graph) as writer,
    ):
        session.run(tf.global_variables_initializer())
        wrapped = tf_debug.DumpingDebugWrapperSession(
            session, os.path.join(out, "wrapper"), log_usage=False
        )
        for step in range(4):
            writer.add_summary(wrapped.run([summary, update])[0], step)
    hook = tf_debug.DumpingDebugHook(os.path.join(out, "hook"), watch_fn=health, log_usage=False)
    with tf.train.MonitoredSession(hooks=[hook]) as session:
        for _ in range(4):
            session.run([loss, update])


if __name__ == "__main__":
    main(sys.argv[1])
