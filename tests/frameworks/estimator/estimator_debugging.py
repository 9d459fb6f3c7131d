"""A model with a fault, and a viewer that reads captures and steers through a real server."""

import concurrent.futures
import contextlib
import functools
import json
import os
import threading
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf

from program import PATIENCE_SECONDS, wait_for
from servers import Tensorglass


def batches(*scales):
    return lambda: tf.data.Dataset.from_tensor_slices({"scale": np.float32(scales)})


def model_fn(features, mode, hooks=()):
    """A scale of 0 spoils only the gradient, and one of -1 the loss too."""
    weight = tf.get_variable("weight", initializer=[1.0, 2.0])
    roots = tf.sqrt(weight * features["scale"], name="roots")  # planted
    loss = tf.reduce_sum(roots)
    train = tf.train.AdamOptimizer().minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, {"roots": roots}, loss, train, training_hooks=hooks)


def estimator_in(folder, hooks=(), **config):
    model = functools.partial(model_fn, hooks=hooks)
    return tf.estimator.Estimator(model, config=tf.estimator.RunConfig(str(folder), **config))


@contextlib.contextmanager
def viewer_of(logs, state_folder):
    private = dict.fromkeys(("XDG_CACHE_HOME", "XDG_STATE_HOME", "TMPDIR"), str(state_folder))
    with Tensorglass("--logdir", logs, "--port", "0", env=os.environ | private) as server:
        yield Viewer(server)


def assert_planted(tensor, op, pass_="forward"):
    assert (tensor["op"], tensor["pass"]) == (op, pass_)
    assert tensor["source"]["text"].endswith("# planted")


def in_background(work):
    """A daemon does it, so that a trainer that a failed test leaves paused cannot hang the rest."""
    future = concurrent.futures.Future()

    def run():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return functools.partial(future.result, PATIENCE_SECONDS)


class Viewer:
    def __init__(self, server):
        self.server = server

    def workers(self):
        return self._post({"workers": []})

    def order(self, action=None, workers=None, **more):
        running = [one for one in self.workers() if one["state"] != "finished"]
        names = [{"run": one["run"], "worker": one["worker"]} for one in workers or running]
        assert names
        extras = {key: more.pop(key) for key in ("breakpoints", "release") if key in more}
        command = {"command": {"action": action, **more}} if action else {}
        return self._post({"workers": names, **command, **extras})

    def paused(self, mode="train", after=None, run="."):
        """The worker, once it is in a later pause than `after`."""

        def find():
            return [
                one
                for one in self.workers()
                if (debug := one["debug"])
                and (debug["state"], debug["mode"]) == ("paused", mode)
                and debug["dump"]
                and one["run"] == run
                and (after is None or debug["pause"] > after["debug"]["pause"])
            ]

        wait_for(lambda: bool(find()), True)
        return find()[0]

    def capture_of(self, worker):
        return Capture(self.server, worker["debug"]["dump"])

    def saved(self, path):
        def names():
            dumps = self.server.json("/api/debug/dumps")["dumps"]
            return [one["name"] for one in dumps if Path(one["path"]) == Path(path)]

        wait_for(lambda: len(names()), 1)
        return Capture(self.server, names()[0])

    def _post(self, request):
        body = json.dumps({"viewer": "estimatortest", **request})
        reply = self.server.request(
            "/api/debug/control", {"Content-Type": "application/json"}, body
        )
        assert reply.status == 200, reply.body
        return json.loads(reply.body)["workers"]


class Capture:
    def __init__(self, server, name):
        self._server = server
        self._name = name
        wait_for(lambda: server.request("/api/debug/dump", dump=name).status, 200)
        self.summary = self._get("dump")
        self.first_bad = self.summary["first_bad"]
        self.notes = " ".join(self.summary["notes"])
        self.rows = self._get("tensors", step=0, limit=2000)["tensors"]

    def row(self, name):
        return next(row for row in self.rows if name in (row["name"], row["node"]))

    def tensor(self, name):
        return self._get("tensor", id=self.row(name)["id"])

    def values(self, name):
        found = self._get("values", id=self.row(name)["id"])
        return np.array(found["cells"], np.float32).reshape(found["shape"])

    def _get(self, route, **query):
        return self._server.json(f"/api/debug/{route}", dump=self._name, **query)
