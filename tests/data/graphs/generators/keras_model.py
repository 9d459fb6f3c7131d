"""A functional model with two inputs, a shared layer and two nested models. Keras 2 or 3.

Usage: python keras_model.py OUTPUT_DIR
"""

import sys
from pathlib import Path

import keras
import numpy as np
from host_name import rename_event_files
from keras import layers


def build_encoder() -> keras.Model:
    features = keras.Input((6,), name="features")
    hidden = layers.Dense(6, activation="relu", name="hidden")(features)
    return keras.Model(features, layers.Add(name="skip")([features, hidden]), name="encoder")


def build_model() -> keras.Model:
    left, right = keras.Input((4,), name="left"), keras.Input((4,), name="right")
    shared = layers.Dense(3, name="shared")
    joined = layers.Concatenate(name="join")([shared(left), shared(right)])
    head = keras.Sequential(
        [layers.Dropout(0.1, name="dropout"), layers.Dense(1, name="score")], name="head"
    )
    return keras.Model([left, right], head(build_encoder()(joined)), name="siamese")


def main(out: Path) -> None:
    model = build_model()
    out.mkdir(parents=True)
    (out / "model.json").write_text(model.to_json())
    model.compile("sgd", "mse")
    data = np.random.RandomState(0).rand(8, 9)
    callback = keras.callbacks.TensorBoard(str(out / "fit"))
    model.fit([data[:, :4], data[:, 4:8]], data[:, 8], epochs=2, verbose=0, callbacks=[callback])
    rename_event_files(out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
