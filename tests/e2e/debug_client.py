"""A viewer of the debugger that speaks the server's routes, as the page does."""

import contextlib
import io
import json
import threading
import uuid

import numpy as np

from program import parse_json, wait_for

JSON = {"Content-Type": "application/json"}


class DebugClient:
    """Within `with`, a thread renews its leases. Methods act on one run's worker, or on all alive.

    with Tensorglass(logs, "--port", "0") as server, DebugClient(server) as viewer:
        paused = viewer.wait_until_paused()
        assert viewer.first_bad(paused["dump"])["op"] == "Log"
        assert viewer.step()["step"] == "4"
        viewer.resume()
    """

    def __init__(self, server):
        self.server = server
        self.viewer = uuid.uuid4().hex
        self._stop = threading.Event()
        self._renewer = threading.Thread(target=self._renew, daemon=True)

    def __enter__(self):
        self._renewer.start()
        return self

    def __exit__(self, *_):
        self.fall_silent()
        with contextlib.suppress(OSError):
            self.post([], release=True)

    def _renew(self):
        while not self._stop.wait(1):
            with contextlib.suppress(OSError):
                self.post([])

    def fall_silent(self):
        """As a tab does whose machine goes to sleep."""
        self._stop.set()
        self._renewer.join()

    def post(self, workers, **orders):
        """The raw reply."""
        addresses = [{"run": each["run"], "worker": each["worker"]} for each in workers]
        body = json.dumps({"viewer": self.viewer, "workers": addresses, **orders})
        return self.server.request(f"{self.server.path_prefix}/api/debug/control", JSON, body)

    def workers(self, run=None):
        """Those that are alive."""
        listed = self.get("workers")["workers"]
        alive = [each for each in listed if each["state"] in {"running", "stalled"}]
        return [each for each in alive if run in {None, each["run"]}]

    def wait_for_workers(self, run=None, count=1):
        return _wait(lambda: len(found := self.workers(run)) >= count and found)

    def status(self, run=None):
        """The `debug` of the only worker."""
        (worker,) = self.wait_for_workers(run)
        return worker["debug"]

    def ask(self, run=None, **orders):
        """Returns once the workers have taken the orders."""
        reply = self.post(self.wait_for_workers(run), **orders)
        assert reply.status == 200, reply.body
        _wait(lambda: all(each["is_settled"] for each in parse_json(self.post([]).body)["workers"]))

    def wait_until_paused(self, run=None):
        """The `debug` of the first worker that is paused."""

        def find():
            statuses = (each["debug"] for each in self.workers(run))
            return next((each for each in statuses if each and each["state"] == "paused"), None)

        return _wait(find)

    def pause(self, run=None):
        self.ask(run, command={"action": "pause"})
        return self.wait_until_paused(run)

    def step(self, count=1, run=None):
        self.ask(run, command={"action": "step", "count": count})
        return self.wait_until_paused(run)

    def run_to(self, step, run=None):
        self.ask(run, command={"action": "run_to", "step": step})
        return self.wait_until_paused(run)

    def resume(self, run=None):
        self.ask(run, command={"action": "continue"})

    def break_on(self, *conditions, run=None):
        """Replaces this viewer's breakpoints."""
        self.ask(run, breakpoints=conditions)

    def get(self, route, **query):
        return self.server.json(f"{self.server.path_prefix}/api/debug/{route}", **query)

    def first_bad(self, dump):
        return self.get("dump", dump=dump)["first_bad"]

    def tensors(self, dump, **query):
        return self.get("tensors", dump=dump, limit=2000, **query)["tensors"]

    def value(self, dump, tensor):
        """`tensor` is an id, or the name of a node."""
        if isinstance(tensor, str):
            tensor = next(row["id"] for row in self.tensors(dump) if row["node"] == tensor)
        reply = self.server.request(
            f"{self.server.path_prefix}/api/debug/npy", dump=dump, id=tensor
        )
        assert reply.status == 200, reply.body
        return np.load(io.BytesIO(reply.body))


def _wait(find):
    """The first true value that `find` gives."""
    found = [None]

    def look():
        found[0] = find()
        return bool(found[0])

    wait_for(look, True)
    return found[0]
