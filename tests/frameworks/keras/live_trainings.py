"""Trainings that watch themselves through a server: python live_trainings.py FOLDER

Each logs to FOLDER/NAME. What it saw as a viewer, and what it knew as the trainer, go to
FOLDER/facts.pickle.
"""

import logging.handlers
import pickle
import sys
import time
import traceback
from pathlib import Path
from types import SimpleNamespace

import keras
import numpy as np

from live_client import Viewer
from program import PATIENCE_SECONDS, wait_for
from servers import Tensorglass
from tensorglass.keras import Callback

BACKEND = keras.backend.backend()
IS_KERAS_2 = keras.__version__.startswith("2.")
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(44, 4)).astype("float32")
Y = RANDOM.normal(size=(44, 3)).astype("float32")
DATA = {"x": X[:40], "y": Y[:40], "batch_size": 8, "verbose": 0}
# Six batches an epoch, of which the last is short.
UNEVEN_DATA = {**DATA, "x": X, "y": Y}
QUIET = {"scalars_every": None, "histograms_every": None, "trace_at": None}
RATE = 0.125
TRAININGS = []


def training(function):
    TRAININGS.append(function)
    return function


class Watcher(keras.callbacks.Callback):
    """Watches the names that hold any of `parts`, and ends the fit once it has enough frames."""

    def __init__(self, place, parts, frames, earlier_steps):
        super().__init__()
        self.earlier_steps = earlier_steps
        self.place, self.parts, self.enough = place, parts, frames
        self.viewer = None
        self.catalogue, self.frames, self.states, self.weights = {}, [], set(), {}

    def on_train_begin(self, logs=None):
        self.deadline = time.monotonic() + PATIENCE_SECONDS

    def on_train_batch_end(self, batch, logs=None):
        optimizer = getattr(self.model.optimizer, "inner_optimizer", self.model.optimizer)
        self.weights[self.earlier_steps + int(optimizer.iterations.numpy())] = {
            path_of(variable): np.array(variable.numpy())
            for variable in self.model.trainable_weights
        }

    def on_epoch_end(self, epoch, logs=None):
        assert time.monotonic() < self.deadline, (self.catalogue, self.frames)
        self.look()
        self.model.stop_training = len(self.frames) >= self.enough

    def look(self):
        if (worker := find_worker(self.place)) is None:
            return
        self.states.add(worker["state"])
        if worker["state"] != "running":
            return
        self.viewer = self.viewer or Viewer(self.place.server, worker["run"], worker["worker"])
        self.catalogue = self.viewer.tensors()
        names = [name for name in self.catalogue if any(part in name for part in self.parts)]
        frame = self.viewer.poll(*({"name": name, "flat": True} for name in names))
        # Some names join the catalogue only after a frame has run the model.
        is_listed = all(any(part in name for name in names) for part in self.parts)
        if frame is None or not is_listed or frame.tiles.keys() != set(names):
            return
        values = {name: tile["problem"] or tile["values"][0] for name, tile in frame.tiles.items()}
        steps = {int(tile["step"]) for tile in frame.tiles.values() if not tile["problem"]}
        if steps == {frame.step}:
            self.frames.append(SimpleNamespace(step=frame.step, values=values))

    def seen(self):
        return {name: vars(self)[name] for name in ("catalogue", "frames", "states", "weights")}


def find_worker(place):
    workers = place.server.json("/api/live")["workers"]
    run = f"{place.folder.name}/train"
    return next((worker for worker in workers if worker["run"] == run), None)


def path_of(variable):
    """Without the model's name, which only Keras 3 gives."""
    path = getattr(variable, "path", variable.name).removesuffix(":0")
    return "/".join(path.split("/")[-2:])


def watch(place, model, parts, frames=1, callback=None, earlier_steps=0, **data):
    watcher = Watcher(place, parts, frames, earlier_steps)
    callbacks = [callback or Callback(place.folder, **QUIET), watcher]
    history = model.fit(**(data or DATA), epochs=10**6, callbacks=callbacks)
    return {**watcher.seen(), "losses": history.history["loss"]}


def noisy_model(dropout=0.5):
    keras.utils.set_random_seed(0)
    inner = keras.Sequential([keras.layers.BatchNormalization(name="norm")], name="block")
    features = keras.Input((4,))
    hidden = keras.layers.Activation("linear", name="batch")(features)
    hidden = keras.layers.Dense(5, kernel_regularizer="l2", name="first")(hidden)
    hidden = keras.layers.Dropout(dropout, name="drop")(inner(hidden))
    return keras.Model(features, keras.layers.Dense(3, name="head")(hidden))


def compiled(model, **settings):
    model.compile(keras.optimizers.SGD(RATE), "mse", **settings)
    return model


@training
def values(place):
    # Keras 2's dropout has no seed that a second pass could share.
    model = noisy_model(0.0 if IS_KERAS_2 else 0.5)
    scaling = keras.mixed_precision if IS_KERAS_2 else keras.optimizers
    model.compile(scaling.LossScaleOptimizer(keras.optimizers.SGD(RATE)), "mse")
    return {**watch(place, model, ["/"], frames=2), "examples": X.tolist()}


@training
def harmless(place):
    class Traces(keras.metrics.MeanAbsoluteError):
        """Only the step computes metrics, so this counts how often the step's Python runs."""

        count = 0

        def update_state(self, *arguments, **keywords):
            Traces.count += 1
            return super().update_state(*arguments, **keywords)

    model = compiled(noisy_model(), steps_per_execution=4, metrics=[Traces()])
    seen = watch(place, model, ["head"], frames=2, **UNEVEN_DATA)
    watched = {"losses": seen["losses"], "traces": Traces.count, "variables": state_of(model)}
    Traces.count = 0
    model = compiled(noisy_model(), steps_per_execution=4, metrics=[Traces()])
    losses = model.fit(**UNEVEN_DATA, epochs=len(seen["losses"])).history["loss"]
    alone = {"losses": losses, "traces": Traces.count, "variables": state_of(model)}
    return {**seen, "watched": watched, "alone": alone}


def state_of(model):
    return [variable.numpy().tolist() for variable in model.variables]


class Recurrent(keras.Model):
    def __init__(self):
        super().__init__(name="recurrent")
        self.embed = keras.layers.Embedding(7, 2, name="embed")
        cell = keras.layers.SimpleRNNCell(3, name="cell")
        self.rnn = keras.layers.RNN(cell, return_state=True, name="rnn")
        self.idle = keras.layers.ReLU(name="idle")

    def call(self, inputs):
        return self.rnn(self.embed(inputs["words"]))[0]


@training
def subclassed(place):
    words = {"words": RANDOM.integers(5, size=(16, 4))}
    data = {"x": words, "y": Y[:16], "sample_weight": X[:16, 0] ** 2, "batch_size": 8, "verbose": 0}
    parts = ["embed", "activations", "rnn/output_1"]
    return watch(place, compiled(Recurrent()), parts, frames=2, **data)


class OwnStep(keras.Sequential):
    def train_step(self, *arguments):
        return super().train_step(*arguments)


@training
def own_step(place):
    """Two fits with one callback, of two models. Between them the worker must show as finished."""
    callback, calls = Callback(place.folder, **QUIET), []
    callback.publish("table", np.arange(6.0).reshape(2, 3))
    callback.publish("picture", lambda: np.eye(4), frame=True)
    callback.publish("unwatched", lambda: calls.append(1))
    model = compiled(OwnStep([keras.layers.Dense(3, name="old")]))
    first = watch(place, model, ["old", "table", "picture"], callback=callback)
    wait_for(lambda: find_worker(place)["state"], "finished")
    model = compiled(OwnStep([keras.layers.Dense(3, name="new")]), run_eagerly=True)
    second = watch(place, model, ["new"], callback=callback, earlier_steps=max(first["weights"]))
    runs = [worker["run"] for worker in place.server.json("/api/live")["workers"]]
    return {"first": first, "second": second, "calls": calls, "runs": runs}


class Fragile(keras.layers.Layer):
    is_broken = False

    def call(self, x):
        if Fragile.is_broken:
            raise ZeroDivisionError
        return x


def failing(place):
    """Once the step is compiled, only a second pass runs the layer's Python."""
    model = compiled(keras.Sequential([keras.layers.Dense(3, name="only"), Fragile()]))
    data = {**DATA, "x": X[:16], "y": Y[:16]}
    model.fit(**data)
    Fragile.is_broken = True
    return watch(place, model, ["only"], frames=2, **data)


def distributed(place):
    import tensorflow as tf

    with tf.distribute.MirroredStrategy(["cpu:0"]).scope():
        model = compiled(keras.Sequential([keras.Input((4,)), keras.layers.Dense(3, name="only")]))
    return watch(place, model, ["only"])


def native_state(place):
    """TensorFlow's own variables, generators and tables, on shuffled data of unknown length."""
    import tensorflow as tf

    class Native(keras.layers.Layer):
        def __init__(self):
            super().__init__(name="native")
            self.calls = tf.Variable(0.0, trainable=False)
            self.generator = tf.random.Generator.from_seed(0)
            pairs = tf.lookup.KeyValueTensorInitializer(["a"], [0.5])
            self.table = tf.lookup.StaticHashTable(pairs, 0.0)

        def call(self, x):
            noise = self.generator.normal([4]) + tf.random.normal([4])
            return x + noise * self.table.lookup(tf.constant("a")) / self.calls.assign_add(1.0)

    def make():
        keras.utils.set_random_seed(0)
        examples = tf.data.Dataset.from_tensor_slices((X, Y)).shuffle(44)
        data = examples.filter(lambda x, y: True).batch(8).map(lambda x, y: (x, y, None))
        model = compiled(keras.Sequential([Native(), keras.layers.Dense(3, name="only")]))
        return model, {"x": data, "verbose": 0, "shuffle": False}

    model, data = make()
    seen = watch(place, model, ["only"], frames=2, **data)
    model, data = make()
    return {**seen, "alone": model.fit(**data, epochs=len(seen["losses"])).history["loss"]}


if BACKEND != "torch":
    training(failing)
if BACKEND == "tensorflow":
    training(native_state)
    training(distributed)


def main(root):
    facts = {}
    with Tensorglass("serve", "--logdir", root, "--port", "0") as server:
        for function in TRAININGS:
            handler = logging.handlers.BufferingHandler(1000)
            logging.getLogger("tensorglass").handlers = [handler]
            place = SimpleNamespace(server=server, folder=root / function.__name__)
            try:
                fact = function(place) or {}
            except Exception:
                fact = {"error": traceback.format_exc()}
            warnings = [record.getMessage() for record in handler.buffer]
            facts[function.__name__] = {**fact, "warnings": warnings}
    (root / "facts.pickle").write_bytes(pickle.dumps(facts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
