"""A Keras training whose fifth step has a fault: python keras_faulty.py LOGDIR

It waits there for a viewer. The bad value spoils only that step's loss, so the rest are healthy.
"""

import os
import sys

os.environ["KERAS_BACKEND"] = "tensorflow"

import keras
import numpy as np
import tensorflow as tf

from tensorglass.keras import Callback

STEPS = 12
BATCH = 8
FAULTY_STEP = 5


class Penalty(keras.layers.Layer):
    def call(self, x):
        logarithm = tf.math.log(x)  # planted
        self.add_loss(-0.01 * tf.reduce_mean(logarithm))
        return x


keras.utils.set_random_seed(0)
x = np.random.default_rng(0).uniform(0.5, 1.5, (STEPS * BATCH, 4)).astype("float32")
x[(FAULTY_STEP - 1) * BATCH + 2, 1] = -1
model = keras.Sequential(
    [
        keras.Input((4,)),
        Penalty(name="penalty"),
        keras.layers.Dense(8, activation="tanh", name="hidden"),
        keras.layers.Dropout(0.25, name="drop"),
        keras.layers.Dense(1, name="head"),
    ]
)
model.compile(keras.optimizers.SGD(0.01), "mse")
callback = Callback(sys.argv[1], break_on="nan", on_break="wait", scalars_every=1, trace_at=None)
y = x.sum(axis=1, keepdims=True)
model.fit(x, y, batch_size=BATCH, shuffle=False, verbose=0, callbacks=[callback])
print("done")
