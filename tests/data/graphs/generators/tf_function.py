"""The trace of a tf.function with nested calls, a cond and a loop; and one amid eager ops.

Usage: python tf_function.py OUTPUT_DIR
"""

import sys
from pathlib import Path

import tensorflow as tf
from host_name import rename_event_files


@tf.function
def activate(x: tf.Tensor) -> tf.Tensor:
    return tf.tanh(x, name="squash")


@tf.function
def layer(x: tf.Tensor) -> tf.Tensor:
    return activate(tf.matmul(x, x, name="product"))


@tf.function
def model(x: tf.Tensor) -> tf.Tensor:
    total = tf.reduce_sum(layer(layer(x)), name="total")
    chosen = tf.cond(
        total > 0,
        lambda: tf.sqrt(total, name="taken"),
        lambda: tf.exp(total, name="not_taken"),
        name="choose",
    )
    _, result = tf.while_loop(
        lambda i, _: i < 4, lambda i, v: (i + 1, tf.cos(v, name="round")), [0, chosen], name="loop"
    )
    return result


def main(out: Path) -> None:
    x = tf.ones([3, 3])
    writer = tf.summary.create_file_writer(str(out / "function"))
    tf.summary.trace_on(graph=True)
    model(x)
    with writer.as_default():
        tf.summary.trace_export("model", step=0)
    writer.close()

    writer = tf.summary.create_file_writer(str(out / "eager-ops"))
    tf.summary.trace_on(graph=True)
    result = tf.function(lambda x: tf.cos(x))(tf.function(lambda x: tf.sin(x))(x))  # noqa: PLW0108
    with writer.as_default():
        tf.summary.scalar("loss", tf.reduce_sum(result), step=0)
        tf.summary.trace_export("step", step=0)
    writer.close()
    rename_event_files(out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
