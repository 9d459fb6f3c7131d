"""Trains a Keras model, on any backend, to tell whether a point lies inside a circle.

python keras_classifier.py LOGDIR
tensorglass LOGDIR
"""

import argparse

import keras
import numpy as np

import tensorglass

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("logdir")
args = parser.parse_args()

keras.utils.set_random_seed(0)
points = np.random.default_rng(0).normal(size=(2560, 2)).astype("float32")
is_inside = (np.linalg.norm(points, axis=1) < 1.2).astype("float32")

model = keras.Sequential(
    [
        keras.Input((2,), name="point"),
        keras.layers.Dense(32, activation="relu", name="hidden"),
        keras.layers.Dense(1, activation="sigmoid", name="side"),
    ],
    name="rings",
)
model.compile(keras.optimizers.Adam(0.01), "binary_crossentropy", metrics=["accuracy"])
model.fit(
    points,
    is_inside,
    epochs=5,
    validation_split=0.2,
    callbacks=[tensorglass.keras.Callback(args.logdir)],
)
