"""Trainings with planted faults, under the debugger: python debug_trainings.py FOLDER [NAME...]

Each logs to FOLDER/NAME, and what it found goes to FOLDER/facts.pickle.
"""

import logging.handlers
import pickle
import signal
import sys
import threading
import traceback
from pathlib import Path
from types import SimpleNamespace

import keras
import numpy as np

import program
from debug_viewer import DebugViewer
from servers import Tensorglass
from tensorglass import BreakError
from tensorglass.keras import Callback

BACKEND = keras.backend.backend()
IS_KERAS_2 = keras.__version__.startswith("2.")
if BACKEND == "tensorflow":
    import tensorflow as tf

    # Before TensorFlow starts, for a strategy.
    logical = [tf.config.LogicalDeviceConfiguration()] * 2
    tf.config.set_logical_device_configuration(tf.config.list_physical_devices("CPU")[0], logical)
if IS_KERAS_2:
    ops = SimpleNamespace(
        log=tf.math.log, sqrt=tf.sqrt, where=tf.where, softmax=tf.nn.softmax, square=tf.square
    )
else:
    ops = keras.ops

BATCH = 4
RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0.5, 1.5, (6 * BATCH, 3)).astype("float32")
Y = RANDOM.uniform(0.5, 1.5, (6 * BATCH, 2)).astype("float32")
FIT = {"batch_size": BATCH, "verbose": 0, "shuffle": False}
QUIET = {"scalars_every": None, "histograms_every": None, "trace_at": None}
TRAININGS = []


def training(function):
    TRAININGS.append(function)
    return function


class Scaled(keras.layers.Layer):
    def build(self, shape):
        self.gain = self.add_weight(name="gain", shape=shape[-1:], initializer="ones")


class Root(Scaled):
    """Of a negative number it is NaN. At zero its derivative is infinite."""

    def call(self, x):
        scaled = x * self.gain
        return ops.sqrt(scaled)  # planted: root


class Dropped(Scaled):
    """Given zeros, it is -Inf just where the dropout drops."""

    def __init__(self, **options):
        super().__init__(**options)
        self.drop = keras.layers.Dropout(0.5)

    def call(self, x, training=None):
        return ops.log(self.drop(x * 0 + 1, training=training) + x) * self.gain


class Masked(keras.layers.Layer):
    def call(self, x):
        scores = ops.where(np.array([True, True, False]), x, -np.inf)  # planted: mask
        return ops.softmax(scores)


class Looped(keras.layers.Layer):
    state_size = 1

    def call(self, x, states):
        total = states[0] + ops.log(x)  # planted: cell
        return total, [total]


def logarithm(x):
    return ops.log(x)  # planted: lambda


def log_loss(y, predicted):
    return ops.square(ops.log(y) - predicted)  # planted: loss


def spoilt(array, step, value):
    copy = array.copy()
    copy[(step - 1) * BATCH + 1, 1] = value
    return copy


def make_model(*first, kind=keras.Sequential, optimizer=None, loss="mse", **options):
    keras.utils.set_random_seed(0)
    model = kind(
        [
            keras.Input((3,)),
            *first,
            keras.Sequential([Root(name="root")], name="block"),
            keras.layers.BatchNormalization(name="norm"),
            keras.layers.Dropout(0.25, name="drop"),
            keras.layers.Dense(2, name="head"),
        ]
    )
    model.compile(optimizer or keras.optimizers.SGD(momentum=0.5), loss, **options)
    return model


def state_of(model):
    """With the seeds, the optimizer's moments and the metrics' totals."""
    own = model.optimizer.variables
    variables = [*model.variables, *(own() if callable(own) else own)]
    variables += [variable for metric in model.metrics for variable in metric.variables]
    return [np.array(variable.numpy()).tobytes() for variable in variables]


def is_finite(model):
    return all(np.isfinite(weight).all() for weight in model.get_weights())


def catch_break(place, method, *data, options=None, **arguments):
    callback = Callback(place.folder, **QUIET, **{"break_on": "nan", **(options or {})})
    try:
        method(*data, batch_size=BATCH, verbose=0, callbacks=[callback], **arguments)
    except BreakError as error:
        return {**vars(error), "message": str(error)}
    finally:
        callback.close()
    return None


def break_fit(place, model, x=X, y=Y, **arguments):
    found = catch_break(place, model.fit, x, y, shuffle=False, **arguments)
    return found and {**found, "is_finite": is_finite(model)}


@training
def forward(place):
    weights = np.linspace(0.5, 1, len(X), dtype="float32")
    model = make_model()
    found = break_fit(place, model, spoilt(X, 3, -1), sample_weight=weights)
    state = state_of(model)
    twin = make_model()
    twin.fit(X[: 2 * BATCH], Y[: 2 * BATCH], sample_weight=weights[: 2 * BATCH], **FIT)
    viewer = DebugViewer(place)
    dump = viewer.saved("step-3.tgcapture")
    return {
        **found,
        **viewer.read(dump),
        "culprit_input": viewer.value(dump, found["first_bad"]["inputs"][0]["id"]),
        "state": state,
        "state_before": state_of(twin),
        "later_loss": model.fit(X, Y, sample_weight=weights, **FIT).history["loss"][0],
    }


@training
def backward(place):
    return break_fit(place, make_model(), spoilt(X, 2, 0))


@training
def onlookers(place):
    class Onlooker(keras.callbacks.Callback):
        def on_train_batch_end(self, batch, logs=None):
            if batch >= 2:
                sights.append(is_finite(self.model))

    sights, model = [], make_model()
    last = break_fit(place, model, spoilt(X, 6, 0))
    callback = Callback(place.folder, **QUIET, break_on="nan")
    try:
        model.fit(spoilt(X, 3, 0), Y, callbacks=[Onlooker(), callback], **FIT)
    except BreakError:
        sights.append("raised")
    callback.close()
    return {"last": last, "sights": sights, "attributes": list(vars(model))}


@training
def first_step(place):
    model = make_model(keras.layers.Lambda(logarithm, name="own"))
    return break_fit(place, model, spoilt(X + 2, 1, -1))


@training
def evaluation(place):
    model = make_model(loss=log_loss)
    validation = break_fit(place, model, validation_data=(spoilt(X, 2, -1), Y))
    alone = catch_break(place, model.evaluate, X, spoilt(Y, 4, -1))
    return {"validation": validation, "alone": alone, "later_loss": model.evaluate(X, Y, verbose=0)}


@training
def dropout(place):
    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input((64,)), Dropped(name="dropped")])
    model.compile("sgd", "mse")
    x = np.ones((3, 64), "float32")
    x[2] = 0
    callback = Callback(place.folder, **QUIET, break_on="nan", on_break="continue")
    model.fit(x, x, **{**FIT, "batch_size": 1}, callbacks=[callback])
    viewer = DebugViewer(place)
    dump = viewer.saved("step-3.tgcapture")
    replayed = viewer.value(dump, viewer.read(dump)["first_bad"]["id"])
    return {"replayed": replayed[0], "trained": model.get_weights()[0]}


@training
def harmless(place):
    def train(**options):
        model = make_model()
        callbacks = [Callback(place.folder, **QUIET, **options)] if options else []
        held_out = X[:BATCH], Y[:BATCH]
        data = X[:10], Y[:10]
        history = model.fit(*data, epochs=2, validation_data=held_out, callbacks=callbacks, **FIT)
        return history.history, state_of(model)

    steep = {"test": "norm", "name": "gradients/.*head/kernel", "above": 0}
    return {
        "alone": train(),
        "armed": train(break_on="nan"),
        "always_on": train(break_on="nan", check="ops"),
        "continued": train(break_on=["nan", steep], on_break="continue"),
        "captures": len(list(place.folder.rglob("*.tgcapture"))),
    }


@training
def mask(place):
    model = make_model(Masked(name="attention"), keras.layers.Rescaling(1, offset=1))
    data = X[:BATCH], Y[:BATCH]
    return {
        "results_only": break_fit(place, model, *data),
        "not_allowed": break_fit(place, model, *data, options={"check": "ops"}),
        "by_value": break_fit(place, model, *data, options={"check": "ops", "allow": "-inf"}),
        "by_name": break_fit(place, model, *data, options={"check": "ops", "allow": "attention"}),
        "with_fault": break_fit(
            place, model, data[0], spoilt(data[1], 1, np.nan), options={"allow": "-inf"}
        ),
    }


@training
def several_steps_a_call(place):
    # XLA too, which JAX always has and PyTorch would take a minute to start.
    is_compiled = BACKEND != "torch"
    model = make_model(steps_per_execution=3, jit_compile=is_compiled)
    found = break_fit(place, model, spoilt(X, 5, -1))
    return {**found, "iterations": int(model.optimizer.iterations.numpy())}


@training
def loss_scale(place):
    kind = (keras.mixed_precision if IS_KERAS_2 else keras.optimizers).LossScaleOptimizer
    half = keras.layers.Dense(2, dtype="mixed_float16")
    model = keras.Sequential([keras.Input((3,)), half, keras.layers.Identity(dtype="float32")])
    model.compile(kind(keras.optimizers.SGD(), initial_scale=2.0**40), "mse")
    before = model.get_weights()[-1]
    overflow = break_fit(place, model) or break_fit(place, model, options={"check": "ops"})
    other = make_model(optimizer=kind(keras.optimizers.SGD(), initial_scale=2.0))
    return {
        "overflow": overflow,
        "is_skipped": np.array_equal(before, model.get_weights()[-1]),
        "fault": break_fit(place, other, spoilt(X, 1, -1)),
        "stuck": break_fit(place, other, np.tile(spoilt(X, 1, 0)[:BATCH], (6, 1))),
    }


class OwnStep(keras.Sequential):
    def train_step(self, *arguments):
        *state, (x, y) = arguments
        shifted = ops.log(x) + 2  # planted: step
        return super().train_step(*state, (shifted, y))


@training
def own_step(place):
    options = {"run_eagerly": True} if BACKEND == "tensorflow" else {}
    return break_fit(place, make_model(kind=OwnStep, **options), spoilt(X, 2, -1))


@training
def recurrent(place):
    layers = [keras.Input((3, 1)), keras.layers.RNN(Looped(name="cell"), name="rnn")]
    model = keras.Sequential([*layers, keras.layers.Dense(2)])
    model.compile("sgd", "mse")
    return break_fit(place, model, spoilt(X, 2, -1)[..., None])


@training
def stepping(place):
    viewer, pauses = DebugViewer(place), []

    def script():
        pauses.append(pause := viewer.next_pause())
        data = next(row for row in pause["rows"] if row["node"] == "batch/x")
        pause["x"] = viewer.value(pause["dump"], data["id"])
        for command in ({"action": "step"}, {"action": "run_to", "step": 6}, {"action": "step"}):
            viewer.ask(**command)
            pauses.append(viewer.next_pause())
        viewer.ask("continue", breakpoints=[{"test": "scalar", "name": "^loss$", "above": 0}])
        pauses.append(viewer.next_pause())
        viewer.ask("continue", breakpoints=[])

    def train(*callbacks):
        model = make_model()
        model.fit(X, Y, epochs=2, validation_data=(X[:8], Y[:8]), callbacks=list(callbacks), **FIT)
        return state_of(model)

    with viewer.beside(script):
        state = train(Callback(place.folder, **QUIET, debug=True))
    return {"pauses": pauses, "state": state, "alone": train(), "x": X[:BATCH]}


class Until(keras.callbacks.Callback):
    def __init__(self, event):
        super().__init__()
        self.event = event

    def on_epoch_end(self, epoch, logs=None):
        self.epochs = epoch + 1
        self.model.stop_training = self.event.is_set()


@training
def unarmed(place):
    viewer, pauses, is_over = DebugViewer(place), [], threading.Event()

    def script():
        try:
            viewer.wait_for(lambda worker: int(worker["step"] or 0) > 1)
            viewer.ask("pause")
            pauses.append(viewer.next_pause())
            viewer.ask("continue")
        finally:
            is_over.set()

    model, until = make_model(), Until(is_over)
    with viewer.beside(script):
        model.fit(X, Y, epochs=10**6, callbacks=[Callback(place.folder, **QUIET), until], **FIT)
    state, twin = state_of(model), make_model()
    twin.fit(X, Y, epochs=until.epochs, **FIT)
    return {"pause": pauses[0], "state": state, "alone": state_of(twin)}


@training
def prompt(place):
    viewer, found = DebugViewer(place), {}

    def script():
        found["pause"] = viewer.next_pause()
        commands = "why\nlt -n root\nrun -t 1\nlt -n root\n"
        found["prompt"] = vars(program.run("debug", place.folder, input=commands))
        found["later"] = viewer.next_pause()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    model = make_model(keras.layers.Lambda(lambda x: x, name="same"))
    callback = Callback(place.folder, **QUIET, break_on="nan", on_break="wait")
    with viewer.beside(script):
        try:
            model.fit(spoilt(X, 2, -1), Y, callbacks=[callback], **FIT)
        except KeyboardInterrupt:
            found["is_interrupted"] = True
    callback.close()
    return {**found, "iterations": int(model.optimizer.iterations.numpy())}


def distributed(place):
    with tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).scope():
        model = keras.Sequential([keras.Input((3,)), Root(), keras.layers.Dense(2)])
        model.compile("sgd", "mse")
    found = break_fit(place, model, spoilt(X, 3, -1))
    viewer = DebugViewer(place)
    return {**found, **viewer.read(viewer.saved("step-3.tgcapture"))}


if BACKEND == "tensorflow":
    training(distributed)


def main(root, names):
    facts = {}
    with Tensorglass("serve", "--logdir", root, "--port", "0") as server:
        for function in TRAININGS:
            if names and function.__name__ not in names:
                continue
            handler = logging.handlers.BufferingHandler(1000)
            logging.getLogger("tensorglass").handlers = [handler]
            try:
                fact = function(SimpleNamespace(server=server, folder=root / function.__name__))
            except Exception:
                fact = {"error": traceback.format_exc()}
            warnings = [record.getMessage() for record in handler.buffer]
            facts[function.__name__] = {**(fact or {"error": "No break"}), "warnings": warnings}
    (root / "facts.pickle").write_bytes(pickle.dumps(facts))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
