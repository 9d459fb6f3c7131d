"""A training loop that steps only when a test says so."""

from live_client import Viewer
from program import wait_for
from tensorglass import Monitor


class Loop:
    """`tensors` is a dict, or a function from the step to one."""

    def __init__(self, server, logs, tensors, run="."):
        self.monitor = Monitor(logs / run, scalars_every=None, histograms_every=None)
        self.tensors = tensors
        self.number = 0
        self.step()
        self.viewer = Viewer(server, run)
        wait_for(lambda: bool(self.viewer.tensors()), True)

    def step(self):
        self.number += 1
        tensors = self.tensors(self.number) if callable(self.tensors) else self.tensors
        self.monitor.step(self.number, tensors=tensors)

    def watch(self, *views, **options):
        return self.viewer.watch(*views, step=self.step, **options)

    def tile(self, name, **view):
        """From a new viewer, so that no earlier view's frame can answer."""
        viewer = Viewer(self.viewer.server, **self.viewer.address)
        tile = viewer.watch({"name": name, **view}, step=self.step).tiles[name]
        viewer.leave()
        return tile
