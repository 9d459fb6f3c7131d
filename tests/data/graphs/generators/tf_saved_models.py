"""SavedModels of both generations, without their variables.

Usage: python tf_saved_models.py OUTPUT_DIR
"""

import shutil
import sys
import tempfile
from pathlib import Path

import tensorflow as tf


class Dense(tf.Module):
    def __init__(self) -> None:
        self.kernel = tf.Variable(tf.ones([4, 2]), name="kernel")

    @tf.function(input_signature=[tf.TensorSpec([None, 4], name="features")])
    def __call__(self, features: tf.Tensor) -> tf.Tensor:
        return tf.nn.softmax(tf.matmul(features, self.kernel, name="logits"), name="scores")


class Lookup(tf.Module):
    def __init__(self) -> None:
        entries = tf.lookup.KeyValueTensorInitializer(["a", "b"], tf.constant([0, 1], tf.int64))
        self.table = tf.lookup.StaticHashTable(entries, 0, name="vocabulary")
        self.weights = tf.Variable([0.5, -0.5], name="weights")

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="words")])
    def __call__(self, words: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(tf.gather(self.weights, self.table.lookup(words)), name="scores")


def save_from_session(folder: Path) -> None:
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        features = v1.placeholder(tf.float32, [None, 4], name="features")
        kernel = v1.get_variable("kernel", [4, 2])
        scores = tf.nn.softmax(tf.matmul(features, kernel, name="logits"), name="scores")
        session.run(v1.global_variables_initializer())
        signature = v1.saved_model.predict_signature_def({"features": features}, {"scores": scores})
        builder = v1.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(session, ["serve"], {"serving_default": signature})
        builder.save(as_text=True)


def main(out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tf.saved_model.save(Dense(), f"{scratch}/saved-model")
        tf.saved_model.save(Lookup(), f"{scratch}/saved-model-table")
        save_from_session(Path(scratch, "saved-model-text"))
        for path in Path(scratch).glob("*/saved_model.pb*"):
            (out / path.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, out / path.parent.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
