"""Has TensorFlow dump programs with planted faults.

Usage: debugger_v2_programs.py FOLDER CORPUS_GENERATOR
"""

import contextlib
import runpy
import sys

import keras
import numpy as np
import tensorflow as tf

MODES = ("NO_TENSOR", "CURT_HEALTH", "CONCISE_HEALTH", "FULL_HEALTH", "SHAPE", "FULL_TENSOR")


@contextlib.contextmanager
def dumping(name, mode="FULL_HEALTH", buffer=-1):
    tf.debugging.experimental.enable_dump_debug_info(f"{sys.argv[1]}/{name}", mode, buffer)
    yield
    tf.debugging.experimental.disable_dump_debug_info()


def descend(is_compiled):
    """The loss stays finite. Its gradient is not, once the weight has come down to zero."""
    weight = tf.Variable([[2.0, 5.0]])

    def step(scale):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.sqrt(weight * scale))
        gradient = tape.gradient(loss, weight)  # planted: backward
        weight.assign_sub([[1.0, 1.0]])
        return gradient * 2

    run = tf.function(step) if is_compiled else step
    for _ in range(3):
        run(tf.constant(1.0) + 1)


def flow():
    @tf.function
    def inner(a, b):
        return tf.exp(b), tf.math.log(a)  # planted: flow

    @tf.function
    def outer(x, flag):
        fine, spoilt = inner(x * 2, x + 1)
        chosen = tf.cond(flag, lambda: spoilt * 3, lambda: fine - 1)
        _, total = tf.while_loop(lambda i, _: i < 2, lambda i, s: (i + 1, s + chosen), [0, fine])
        return tf.square(total)

    tf.negative(outer(tf.constant([-1.0, 2.0]), tf.constant(True)))


def taped_call():
    @tf.function
    def forward(x):
        return tf.math.log(x) + 1

    x = tf.constant([-1.0])
    with tf.GradientTape() as tape:
        tape.watch(x)
        tf.square(forward(x))


def session():
    with tf.Graph().as_default(), tf.compat.v1.Session() as runner:
        x = tf.compat.v1.placeholder("float32", [], name="x")
        loss = tf.square(tf.math.log(x, name="log"), name="loss")
        for value in (2.0, 1.0, -1.0):
            runner.run(loss, {x: value})


def fit():
    class Log(keras.layers.Layer):
        def call(self, x):
            return tf.math.log(x)  # planted: fit

    dense = keras.layers.Dense(1, kernel_initializer="ones")
    model = keras.Sequential([keras.Input([2]), dense, Log(), keras.layers.Dense(1)])
    model.compile(keras.optimizers.SGD(1e-3), "mse", jit_compile=False)
    x = np.array([[1, 2], [2, 1], [-3, 1]], "float32")
    model.fit(x, np.ones(3), batch_size=1, shuffle=False, verbose=0)


if __name__ == "__main__":
    generator = runpy.run_path(sys.argv[2])
    for mode in generator["MODES"]:
        generator["write_dump"](f"{sys.argv[1]}/corpus", mode)
    for mode in MODES:
        for style in ("eager", "graph"):
            with dumping(f"{style}/{mode}", mode):
                descend(style == "graph")
    for style, buffer in (("eager", 5), ("graph", 15)):
        with dumping(f"ring/{style}", buffer=buffer):
            descend(style == "graph")
    for mode in ("FULL_HEALTH", "FULL_TENSOR"):
        with dumping(f"flow/{mode}", mode):
            flow()
    for program in (taped_call, session, fit):
        with dumping(program.__name__):
            program()
