"""What a viewer is shown equals the trainer's own arrays."""

import numpy as np
import pytest

from live_loop import Loop
from program import wait_for

RANDOM = np.random.default_rng(0)


@pytest.fixture
def train(live_server, tmp_path):
    loops = []

    def start(tensors):
        loops.append(Loop(live_server, tmp_path, tensors))
        return loops[-1]

    yield start
    for loop in loops:
        loop.monitor.close()


def counted(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def test_every_type_is_shown_exactly(train):
    types = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
    tensors = {name: (RANDOM.random((300, 300)) * 100).astype(name) for name in types}
    tensors["i8"][0, 0], tensors["f8"][0, 0] = 2**53 - 1, 1e300
    frame = train(tensors).watch(*tensors)
    for name, array in tensors.items():
        assert frame.tiles[name]["dtype"] == array.dtype.name
        assert np.array_equal(frame.tiles[name]["values"][0], array), name


def test_statistics_are_of_the_whole_tensor_whatever_part_is_shown(train):
    array = RANDOM.normal(1000, 0.5, (4, 50, 60)).astype(np.float32)
    array[3, 0, :5] = [np.nan, np.inf, -np.inf, 0, 0]
    tile = train({"t": array}).tile("t", slice=[1], region=[10, 20, 2, 3])
    assert np.array_equal(tile["values"][0], array[1, 10:12, 20:23])
    finite = array[np.isfinite(array)].astype(float)
    assert tile["stats"] == {
        "count": array.size,
        "min": 0,
        "max": finite.max(),
        "mean": pytest.approx(finite.mean(), rel=1e-12),
        "std": pytest.approx(finite.std(), rel=1e-9),
        "zeros": 2,
        "nan": 1,
        "positive_infinity": 1,
        "negative_infinity": 1,
        "histogram": np.histogram(finite, 64)[0].tolist(),
    }


def test_a_reduced_picture_keeps_each_spike_nan_and_infinity(train):
    array = RANDOM.random((1001, 2000), np.float32)
    array[5, 5], array[1000, 1999], array[500, 0] = 50, -70, -np.inf
    array[300, 300:303] = [np.inf, np.nan, 90]
    array[700, 700:702] = [90, np.inf]
    tile = train({"t": array}).tile("t", size=[100, 100])
    cells = tile["values"][0]
    assert (tile["bin"], cells.shape) == (20, (51, 100))
    assert (cells[0, 0], cells[-1, -1], cells[25, 0], cells[35, 35]) == (50, -70, -np.inf, np.inf)
    assert np.argwhere(np.isnan(cells)).tolist() == [[15, 15]]


def test_layouts_suit_the_tensor(train):
    kernel, activations, picture = counted(3, 3, 4, 16), counted(2, 6, 6, 5), counted(4, 5, 3)
    tensors = {
        "weights": {"keras": kernel, "torch": kernel.transpose(3, 2, 0, 1), "bias": counted(70)},
        "activations": {"last": activations, "first": activations.transpose(0, 3, 1, 2)},
        "frames": {"rgb": picture},
    }
    loop = train(tensors)
    assert np.array_equal(loop.tile("weights/keras")["values"][0, 3:6, 6:9], kernel[:, :, 1, 2])
    assert np.array_equal(loop.tile("weights/torch")["values"][0, 6:9, 3:6], kernel[:, :, 1, 2])
    assert loop.tile("weights/bias")["values"][0, 2, :7].tolist() == [*range(64, 70), 0]
    for name in ("activations/last", "activations/first"):
        panels = loop.tile(name, slice=[1])["values"][0]
        assert np.array_equal(panels[6:12, 6:12], activations[1, :, :, 4])
    assert np.array_equal(loop.tile("frames/rgb")["values"], picture.transpose(2, 0, 1))
    flat = loop.tile("weights/keras", flat=True, slice=[2, 1])
    assert np.array_equal(flat["values"][0], kernel[2, 1])
    assert loop.viewer.tensors()["weights/bias"]["source"] == "variables"


@pytest.mark.parametrize("mode", ["change", "variance"])
def test_modes_compare_the_frames_that_were_taken(train, mode):
    taken = {}

    def tensors(step):
        return {"t": lambda: taken.setdefault(step, RANDOM.normal(1e4, 1e-2, (3, 4)).astype("f4"))}

    loop = train(tensors)
    assert not taken
    frame = loop.watch({"name": "t", "mode": mode, "window": 4}, until=lambda _: len(taken) > 8)
    window = np.array([array for step, array in taken.items() if step <= frame.step][-4:], float)
    expected = window[-1] - window[-2] if mode == "change" else window.var(axis=0)
    assert frame.tiles["t"]["values"][0] == pytest.approx(expected, rel=1e-6)
    assert frame.tiles["t"]["stats"]["max"] == pytest.approx(expected.max(), rel=1e-6)


def test_only_what_is_on_screen_is_fetched(train):
    calls = set()
    loop = train({name: lambda name=name: calls.add(name) or np.ones((2, 3)) for name in "ab"})
    assert loop.viewer.tensors()["a"]["shape"] is None
    loop.watch("a", until=lambda frame: frame.step > 20)
    assert calls == {"a"}
    wait_for(lambda: loop.viewer.tensors()["a"]["shape"], [2, 3])


def test_a_frozen_viewer_zooms_into_its_own_frame_while_another_goes_on(train):
    loop = train(lambda step: {"t": counted(100, 100) + step})
    frozen = loop.watch({"name": "t", "size": [10, 10]}, fps=0)
    assert int(loop.tile("t")["step"]) > frozen.step
    zoomed = loop.viewer.watch({"name": "t", "region": [50, 7, 1, 2]}, fps=0).tiles["t"]
    assert zoomed["values"].ravel().tolist() == [5007 + frozen.step, 5008 + frozen.step]


def test_a_tensor_that_cannot_be_shown_says_why_and_spares_the_others(train, caplog):
    loop = train({"fine": np.ones(2), "empty": np.ones((0, 3)), "broken": lambda: 1 / 0})
    tiles = loop.watch("fine", "empty", "broken", "absent", until=lambda f: f.step > 0).tiles
    assert {name: tile["problem"] for name, tile in tiles.items()} == {
        "fine": None,
        "empty": "It holds no values.",
        "broken": "It could not be read: ZeroDivisionError: division by zero.",
        "absent": "The trainer lists no such tensor.",
    }
    assert len(caplog.messages) == 1


def test_a_tensor_may_change_its_shape_between_frames(train):
    loop = train(lambda step: {"t": np.full(3 if step < 30 else 5, float(step))})
    view = {"name": "t", "mode": "change"}
    tile = loop.watch(view, until=lambda frame: frame.tiles["t"].get("shape") == [5]).tiles["t"]
    assert 0 < tile["stats"]["min"] == tile["stats"]["max"] <= int(tile["step"]) - 30
