"""Trains and evaluates a canned LinearClassifier.

python examples/estimator_canned.py logs && tensorglass logs
"""

import sys

import numpy as np
import tensorflow as tf

import tensorglass


def input_fn() -> tf.data.Dataset:
    points = np.random.default_rng(0).normal(size=(512, 4)).astype("float32")
    labels = (points.sum(axis=1) > 0).astype("int32")
    return tf.data.Dataset.from_tensor_slices(({"x": points}, labels)).repeat().batch(32)


def main(logdir: str) -> None:
    columns = [tf.feature_column.numeric_column("x", shape=[4])]
    classifier = tf.estimator.LinearClassifier(columns, model_dir=logdir)
    hook = tensorglass.estimator.Hook(logdir)
    classifier.train(input_fn, steps=250, hooks=[hook])
    print(classifier.evaluate(input_fn, steps=8, hooks=[hook]))


if __name__ == "__main__":
    main(sys.argv[1])
