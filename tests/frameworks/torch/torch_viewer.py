"""Controls and inspects trainings through a real server."""

import io
import json
import threading

import numpy as np

from program import PATIENCE_SECONDS, parse_json, wait_for


class Viewer:
    def __init__(self, server):
        self._server = server

    def ask(self, action=None, runs=None, **orders):
        """Also renews the leases."""
        workers = [
            {"run": each["run"], "worker": each["worker"]}
            for each in self.workers()
            if (action or orders) and (runs is None or each["run"] in runs)
        ]
        if action:
            orders["command"] = {"action": action, **orders.get("command", {})}
        body = json.dumps({"viewer": "testviewer", "workers": workers, **orders})
        reply = self._server.request(
            "/api/debug/control", {"Content-Type": "application/json"}, body
        )
        assert reply.status == 200, reply.body
        return parse_json(reply.body)["workers"]

    def workers(self):
        found = self._server.json("/api/debug/workers")["workers"]
        return sorted((each for each in found if each["debug"]), key=lambda each: each["run"])

    def wait_for_workers(self, count=1):
        wait_for(lambda: len(self.workers()), count)

    def wait_for_pause(self, after=None, index=0):
        """The worker's state, in a later pause than `after`."""
        states = []

        def is_paused():
            self.ask()
            states[:] = [each["debug"] for each in self.workers()][index : index + 1]
            return any(
                state["state"] == "paused" and (after is None or state["pause"] > after["pause"])
                for state in states
            )

        wait_for(is_paused, True)
        wait_for(
            lambda: self._server.request("/api/debug/dump", dump=states[0]["dump"]).status, 200
        )
        return states[0]

    def dump(self, pause):
        return self._server.json("/api/debug/dump", dump=pause["dump"])

    def rows(self, pause):
        return self._server.json("/api/debug/tensors", dump=pause["dump"], limit=2000)["tensors"]

    def inputs(self, pause, node):
        """The nodes that its last execution took."""
        row = next(row for row in reversed(self.rows(pause)) if row["node"] == node)
        found = self._server.json("/api/debug/tensor", dump=pause["dump"], id=row["id"])
        return [each["node"] for each in found["inputs"]]

    def value(self, pause, node):
        row = next(row for row in self.rows(pause) if row["node"] == node)
        reply = self._server.request("/api/debug/npy", dump=pause["dump"], id=row["id"])
        assert reply.status == 200, reply.body
        return np.load(io.BytesIO(reply.body))


class Background(threading.Thread):
    """Runs a training, so that the test can act while that is paused."""

    def __init__(self, training):
        super().__init__(daemon=True)
        self._training = training
        self._outcome = None
        self.start()

    def run(self):
        try:
            self._outcome = self._training()
        except BaseException as error:
            self._outcome = error

    def result(self):
        self.join(PATIENCE_SECONDS)
        assert not self.is_alive()
        if isinstance(self._outcome, BaseException):
            raise self._outcome
        return self._outcome
