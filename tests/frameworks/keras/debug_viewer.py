"""Debugs a fit through a server, from a thread beside it, as the page does."""

import contextlib
import io
import json
import secrets
import threading
import time

import numpy as np

from program import PATIENCE_SECONDS, parse_json


class DebugViewer:
    def __init__(self, place):
        self.server = place.server
        self.run = f"{place.folder.name}/train"
        self.name = secrets.token_hex(8)
        self._pauses = 0

    def wait_for(self, is_wanted):
        """Gives the worker. Asking renews the viewer's lease."""
        deadline = time.monotonic() + 4 * PATIENCE_SECONDS
        while True:
            workers = self._post([])
            worker = next((w for w in workers if w["run"] == self.run and w["debug"]), None)
            if worker and is_wanted(worker):
                return worker
            assert time.monotonic() < deadline, worker
            time.sleep(0.02)

    def ask(self, action=None, breakpoints=None, **details):
        worker = self.wait_for(lambda worker: worker["state"] == "running")
        orders = {"command": {"action": action, **details}} if action else {}
        orders |= {} if breakpoints is None else {"breakpoints": breakpoints}
        self._post([{"run": self.run, "worker": worker["worker"]}], **orders)

    def next_pause(self):
        def is_new(worker):
            debug = worker["debug"]
            return debug["state"] == "paused" and debug["pause"] > self._pauses and debug["dump"]

        debug = self.wait_for(is_new)["debug"]
        self._pauses = debug["pause"]
        return {**debug, **self.read(debug["dump"])}

    def read(self, dump):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (reply := self.server.request("/api/debug/dump", dump=dump)).status != 200:
            assert time.monotonic() < deadline, reply.body
            time.sleep(0.02)
        about = parse_json(reply.body)
        rows = self.server.json("/api/debug/tensors", dump=dump, step=0, limit=2000)["tensors"]
        return {"rows": rows, "first_bad": about["first_bad"], "notes": about["notes"]}

    def saved(self, step):
        """The name of the capture that a break saved."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            for dump in self.server.json("/api/debug/dumps")["dumps"]:
                if dump["path"].endswith(f"/{self.run}/plugins/tensorglass/captures/{step}"):
                    return dump["name"]
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def value(self, dump, tensor):
        reply = self.server.request("/api/debug/npy", dump=dump, id=tensor)
        assert reply.status == 200, reply.body
        return np.load(io.BytesIO(reply.body))

    @contextlib.contextmanager
    def beside(self, script):
        """If the script fails, the fit is let go, so that the failure is seen."""
        failures = []

        def run():
            try:
                script()
            except BaseException as error:
                failures.append(error)
                threading.Thread(target=self._let_go, args=(is_over,), daemon=True).start()

        is_over = threading.Event()
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        try:
            yield
        finally:
            is_over.set()
        thread.join()
        if failures:
            raise failures[0]

    def _let_go(self, is_over):
        while not is_over.wait(0.2):
            self.ask("continue", breakpoints=[])

    def _post(self, workers, **orders):
        body = json.dumps({"viewer": self.name, "workers": workers, **orders})
        reply = self.server.request(
            "/api/debug/control", {"Content-Type": "application/json"}, body
        )
        assert reply.status == 200, reply.body
        return parse_json(reply.body)["workers"]
