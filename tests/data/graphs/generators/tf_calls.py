"""Session graphs whose work or tables lie behind a function.

Usage: python tf_calls.py OUTPUT_DIR
"""

import sys
from pathlib import Path

import tensorflow.compat.v1 as tf
from host_name import rename_event_files


def trace_call(out: Path) -> None:
    x = tf.placeholder(tf.float32, [64, 64], "x")
    weights = tf.get_variable("weights", [64, 64], use_resource=True)

    @tf.function(experimental_attributes={"_noinline": True})
    def layer(inputs: tf.Tensor) -> tf.Tensor:
        with tf.device("/cpu:1"):
            return tf.matmul(inputs, weights) + inputs

    result = layer(x) + x
    with tf.Session(config=tf.ConfigProto(device_count={"CPU": 2})) as session:
        session.run(weights.initializer)
        metadata = tf.RunMetadata()
        options = tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE)
        session.run(result, {x: [[1] * 64] * 64}, options, metadata)
    with tf.summary.FileWriter(str(out / "not-inlined"), tf.get_default_graph()) as writer:
        writer.add_run_metadata(metadata, "step", 1)


def make_table() -> tf.lookup.StaticHashTable:
    entries = tf.lookup.KeyValueTensorInitializer(["word"], [1])
    return tf.lookup.StaticHashTable(entries, 0, name="vocabulary")


def freeze_dataset(out: Path) -> None:
    ids = tf.data.Dataset.from_tensor_slices(["word"]).map(make_table().lookup)
    iterator = tf.data.make_initializable_iterator(ids)
    outputs = [iterator.get_next().op.name, iterator.initializer.name]
    frozen = tf.graph_util.extract_sub_graph(tf.get_default_graph().as_graph_def(), outputs)
    tf.io.write_graph(frozen, str(out), "frozen-map.pb", as_text=False)


def save_without_init_op(out: Path) -> None:
    words = tf.placeholder(tf.string, [None], "words")
    ids = make_table().lookup(words)
    with tf.Session() as session:
        tf.saved_model.simple_save(
            session, str(out / "simple-save"), {"words": words}, {"ids": ids}
        )


def main(out: Path) -> None:
    tf.disable_eager_execution()
    for write in (trace_call, freeze_dataset, save_without_init_op):
        with tf.Graph().as_default():
            write(out / "calls")
    rename_event_files(out / "calls")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
