"""Trains a tiny model slowly until its standard input closes: python keras_trainer.py LOGDIR

The run is LOGDIR/train. After each step it prints a line of JSON, with its own reckoning of the
tensor `weights/tiny/conv/kernel`.
"""

import json
import sys
import threading

import keras
import numpy as np

from tensorglass.keras import Callback

SECONDS_A_STEP = 0.05


class Reporter(keras.callbacks.Callback):
    def __init__(self):
        super().__init__()
        self.step = 0
        self.input_closed = threading.Event()
        threading.Thread(target=self._read_input, daemon=True).start()

    def _read_input(self):
        sys.stdin.read()
        self.input_closed.set()

    def on_train_batch_end(self, batch, logs=None):
        self.step += 1
        kernel = self.model.get_layer("conv").get_weights()[0].astype("float64")
        stats = {"min": kernel.min(), "max": kernel.max(), "mean": kernel.mean()}
        line = {"step": self.step, "tensors": {"weights/tiny/conv/kernel": stats}}
        print(json.dumps(line), flush=True)
        self.model.stop_training = self.input_closed.wait(SECONDS_A_STEP)


def main(logdir):
    keras.utils.set_random_seed(0)
    layers = [
        keras.Input((8, 8, 2)),
        keras.layers.Conv2D(4, 3, activation="relu", name="conv"),
        keras.layers.Flatten(name="flatten"),
        keras.layers.Dense(3, name="head"),
    ]
    model = keras.Sequential(layers, name="tiny")
    model.compile(keras.optimizers.SGD(0.05), "mse")
    # Noise cannot be learnt, so the weights never settle.
    random = np.random.default_rng(0)
    images, targets = random.normal(size=(2048, 8, 8, 2)), random.normal(size=(2048, 3))
    callbacks = [Callback(logdir, trace_at=None), Reporter()]
    model.fit(images, targets, batch_size=4, epochs=10**9, verbose=0, callbacks=callbacks)


if __name__ == "__main__":
    main(sys.argv[1])
