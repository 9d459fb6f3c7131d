"""Watches a training that the test itself steps, and compares what is shown with its values."""

import contextlib
import functools
import os

import numpy as np
import pytest

from live_client import Viewer, workers
from program import wait_for
from servers import Tensorglass


@contextlib.contextmanager
def audience_of(logs, state_folder):
    private = dict.fromkeys(("XDG_CACHE_HOME", "XDG_STATE_HOME", "TMPDIR"), str(state_folder))
    with Tensorglass("--logdir", logs, "--port", "0", env=os.environ | private) as server:
        yield Audience(server)


class Audience:
    """Its `step` trains one step, and returns its number and its arrays by their names."""

    def __init__(self, server):
        self._server = server

    @functools.cached_property
    def _viewer(self):
        return Viewer(self._server)

    def tensors(self):
        wait_for(lambda: bool(self._viewer.tensors()), True)
        return self._viewer.tensors()

    def watch(self, names, step, frames=1):
        """The tiles of the last of so many frames, all from steps that are trained here."""
        last, _ = step()
        for _ in range(frames):
            is_later = functools.partial(_is_after, last)
            frame = self._viewer.watch(*names, step=step, until=is_later)
            last = frame.step
        return frame.tiles

    def check(self, names, step):
        history = {}

        def remembered_step():
            number, history[number] = step()
            return number, None

        tiles = self.watch(names, remembered_step, frames=2)
        for name, tile in tiles.items():
            assert tile["problem"] is None, name
            _assert_shows(tile, history[int(tile["step"])][name])
        return tiles

    def wait_until_finished(self, step):
        def states():
            return [(one["state"], one["step"]) for one in workers(self._server).values()]

        wait_for(states, [("finished", str(step))])


def _is_after(step, frame):
    return all(tile["problem"] or int(tile["step"]) > step for tile in frame.tiles.values())


def _assert_shows(tile, own):
    assert tile["shape"] == list(own.shape)
    assert (tile["stats"]["min"], tile["stats"]["max"]) == (own.min(), own.max())
    assert tile["stats"]["mean"] == pytest.approx(own.mean(), rel=1e-5, abs=1e-7)
    if own.ndim == 2 and tile["layout"]["rows"] == [0]:
        np.testing.assert_array_equal(tile["values"][0], own)
    # Other layouts move the values about, and pad them with zeros.
    shown = tile["values"]
    np.testing.assert_array_equal(np.sort(shown[shown != 0]), np.sort(own[own != 0]))
