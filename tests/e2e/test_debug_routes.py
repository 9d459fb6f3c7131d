"""The routes that look into a capture, with NumPy as the reference."""

import io
import random

import numpy as np
import pytest

from captures import MAGIC, Capture, section

NAME = "a.tgcapture"
CUBE = np.arange(60, dtype="float32").reshape(3, 4, 5)


class Opened:
    def __init__(self, server):
        self.server = server

    def json(self, route, **query):
        return self.server.json(f"/api/debug/{route}", dump=NAME, **query)

    def request(self, route, **query):
        return self.server.request(f"/api/debug/{route}", dump=NAME, **query)

    def npy(self, **query):
        reply = self.request("npy", **query)
        assert reply.status == 200, reply.body
        return np.load(io.BytesIO(reply.body))

    def error(self, status, route, **query):
        reply = self.request(route, **query)
        assert reply.status == status, reply.body
        return reply.body.decode()


@pytest.fixture
def show(serve, logs):
    def start(*arrays, capture=None):
        capture = capture or Capture()
        for number, array in enumerate(arrays):
            capture.op(f"t{number}", "Const", array)
        capture.write(logs / NAME)
        return Opened(serve(logs))

    return start


def random_slice(generator):
    def bound():
        return generator.choice(["", *map(str, range(-7, 8))])

    def item():
        stride = generator.choice(["", ":", ":2", ":-1", ":-3", ":99"])
        return generator.choice([str(generator.randrange(-3, 3)), f"{bound()}:{bound()}{stride}"])

    items = [item() for _ in range(generator.randint(1, 3))]
    if generator.random() < 0.3:
        items.insert(generator.randint(0, len(items)), "...")
    return f"[{', '.join(items)}]"


def test_slices_are_numpys(show):
    opened, generator = show(CUBE), random.Random(0)
    for text in (random_slice(generator) for _ in range(300)):
        expected = eval(f"cube{text}", {"cube": CUBE})
        np.testing.assert_array_equal(opened.npy(id=0, slice=text), expected, text, strict=True)


def test_a_wrong_slice_says_what_is_wrong(show):
    opened = show(CUBE)
    for text, cause in {
        "[3]": "index 3 is outside axis 0, whose size is 3",
        "[0, 0, 0, 0]": "it indexes 4 axes, and the tensor has 3",
        "[::0]": "a step cannot be 0",
        "[..., ...]": 'only one "..."',
        "[1:2:3:4]": "neither an integer nor a range",
        "[,1]": "neither an integer nor a range",
        "[1.5]": '"1.5" is neither',
        "[0": '"[0" is neither',
    }.items():
        assert cause in opened.error(400, "values", id=0, slice=text)


def test_every_type_and_shape_comes_back_exactly(show):
    arrays = [
        np.array([2**63 - 1, -(2**63), 5]),
        np.array([2**64 - 1], "uint64"),
        np.array([[True, False]]),
        np.array([1.5, np.inf], "float16"),
        np.array(2.5),
        np.zeros((2, 0), "float32"),
    ]
    opened = show(*arrays)
    for number, array in enumerate(arrays):
        np.testing.assert_array_equal(opened.npy(id=number), array, strict=True)
    cells = [opened.json("values", id=number)["cells"] for number in range(len(arrays))]
    assert cells == [
        [str(2**63 - 1), str(-(2**63)), 5],
        [str(2**64 - 1)],
        [1, 0],
        [1.5, "Infinity"],
        [2.5],
        [],
    ]


@pytest.mark.parametrize("scale", [1, 1e300, 1e-300])
def test_the_figures_of_a_slice_are_of_its_finite_values(show, scale):
    finite = np.append(np.random.default_rng(0).normal(3, 2, 500), 0)
    array = np.append(finite * scale, [np.inf, np.nan, -np.inf, -np.inf])
    values = show(array).json("values", id=0)
    assert values["health"] == {
        "count": 505,
        "nan": 1,
        "negative_infinity": 2,
        "positive_infinity": 1,
        "negative": (finite < 0).sum(),
        "zero": 1,
        "positive": (finite > 0).sum(),
        "min": finite.min() * scale,
        "max": finite.max() * scale,
        "mean": pytest.approx(finite.mean() * scale, rel=1e-12, abs=0),
        "std": pytest.approx(finite.std() * scale, rel=1e-12, abs=0),
    }
    assert values["histogram"]["counts"] == np.histogram(finite, 64)[0].tolist()
    assert values["first_bad"] == [502]


def test_a_reduced_picture_keeps_nan_infinity_and_spikes(show):
    array = np.ones((100, 90), "float32")
    array[0, :3] = 1e30, np.nan, np.inf
    array[55, 1:3] = 1e30, -np.inf
    array[99, 89] = -1e35
    values = show(array).json("values", id=0, rows=2, columns=2)
    assert (values["row_bin"], values["column_bin"]) == (50, 45)
    assert values["cells"] == ["NaN", 1, "-Infinity", pytest.approx(-1e35)]


def chain():
    capture = Capture(sources={"net.py": "a\nb\nc\n"})
    last = capture.op("x", "Input", 1.0, pass_="input")
    for layer in range(9):
        stack = [("net.py", 2 if layer < 5 else 3, "forward")]
        value = 1.0 if layer < 5 else np.nan
        last = capture.op(f"layer{layer}/op", ("mul", "log")[layer % 2], value, last, stack=stack)
    capture.op("gradients/w", "Result", np.nan, pass_="result")
    return capture


def test_lists_filter_page_and_locate(show):
    opened = show(capture=chain())

    def ids(**query):
        return [row["id"] for row in opened.json("tensors", **query)["tensors"]]

    assert ids(bad=1) == [6, 7, 8, 9, 10]
    assert ids(name="^layer[0-3]/", type="log") == [2, 4]
    assert ids(name="layer8/op:0") == [9]
    page = opened.json("tensors", type="mul", offset=1, limit=2, locate=9)
    assert ([row["id"] for row in page["tensors"]], page["total"], page["located"]) == (
        [3, 5],
        5,
        4,
    )
    assert "is not a regular expression" in opened.error(400, "tensors", name="(")
    assert "only 1 step" in opened.error(400, "tensors", step=1)
    assert "tensor 11" in opened.error(404, "tensor", id=11)


def test_alerts_timeline_and_source_show_where_it_began(show):
    opened = show(capture=chain())
    assert [row["node"] for row in opened.json("dump")["alerts"]] == ["layer5/op"]
    bins = opened.json("timeline", bins=3)["bins"]
    assert [(part["blame"], part["first"]) for part in bins] == [
        ("none", 0),
        ("origin", 6),
        ("inherited", 7),
    ]
    tensor = opened.json("tensor", id=7)
    assert [row["id"] for row in tensor["path"]] == [6, 7, 8, 9]
    assert [row["id"] for row in tensor["inputs"] + tensor["consumers"]] == [6, 8]
    marks = opened.json("source", file="net.py")["marks"]
    assert [(m["line"], m["count"], m["blame"]) for m in marks] == [
        (2, 5, "none"),
        (3, 4, "origin"),
    ]


def test_a_file_that_a_stack_names_is_never_opened(show, tmp_path):
    secret = tmp_path / "secret.py"
    secret.write_text("password\n")
    capture = Capture()
    capture.op("log", "log", np.nan, stack=[(str(secret), 1, "f")])
    opened = show(capture=capture)
    assert opened.json("tensor", id=0)["source"]["text"] is None
    assert "does not hold the text" in opened.error(404, "source", file=str(secret))


def test_damage_is_named_and_costs_only_what_it_hit(show, logs):
    capture = Capture()
    opened = show(CUBE, CUBE + 1, capture=capture)
    whole, path = capture.encode(), logs / NAME

    def replace(data):
        draft = logs / "draft"
        draft.write_bytes(data)
        draft.replace(path)

    replace(whole[:-1] + b"\xff")
    assert "values are damaged" in opened.error(422, "values", id=1)
    replace(whole[:-1])
    assert "lacks the values of 1 tensor" in opened.json("dump")["findings"][0]["message"]
    np.testing.assert_array_equal(opened.npy(id=0), CUBE)
    for size in range(len(whole) - len(capture.values)):
        replace(whole[:size])
        assert "it is cut off" in opened.error(422, "dump")
    replace(whole.replace(b"Const", b"Konst"))
    assert "index is damaged" in opened.error(422, "dump")
    replace(MAGIC + section({"version": 2}))
    assert "version 2. Upgrade tensorglass" in opened.error(422, "dump")


@pytest.mark.parametrize(
    ("key", "value"), [("inputs", [0]), ("inputs", [-1]), ("stack", [0]), ("name", 3)]
)
def test_an_index_that_contradicts_itself_is_refused(show, key, value):
    capture = Capture()
    capture.op("a", "Const", 1.0)
    capture.index["ops"][0][key] = value
    assert "index is malformed" in show(capture=capture).error(422, "dump")
