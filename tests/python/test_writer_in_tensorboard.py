"""TensorBoard's own server shows every kind that we write, with either of its loaders."""

import io
import json
import wave

import numpy as np
import pytest
from PIL import Image
from tensorboard.compat.proto.config_pb2 import RunMetadata
from tensorboard.compat.proto.graph_pb2 import GraphDef

from program import wait_for
from servers import TensorBoard
from tensorglass import SummaryWriter

PIXELS = np.arange(60, dtype=np.uint8).reshape(4, 5, 3)
POINTS = np.arange(12, dtype=np.float32).reshape(4, 3) / 7
PLUGINS = {
    *("scalars", "histograms", "distributions", "images", "audio", "text", "pr_curves"),
    *("custom_scalars", "mesh", "hparams", "graphs", "projector"),
}


def write_every_kind(folder):
    with SummaryWriter(folder) as writer:
        writer.add_scalar("loss", 0.5, 3, 100)
        writer.add_scalar("new", 0.25, 3, new_style=True)
        writer.add_scalars("both", {"a": 1}, 3)
        with writer.stage("test") as stage:
            stage.mean("loss", [1, 2])
        writer.add_histogram("weights", [1, 2, 2], 3, [0, 1.5, 3])
        writer.add_image("image", PIXELS, 3, dataformats="HWC")
        writer.add_video("video", np.eye(2).reshape(1, 2, 1, 1, 2), 3)
        writer.add_audio("sound", [0, 1, -1], 3, 8000)
        writer.add_text("note", "**é**", 3)
        writer.add_pr_curve("pr", [0, 1, 1], [0.6, 0.7, 0.1], 3, 3)
        writer.add_custom_scalars_multilinechart(["loss"], "Losses", "all")
        writer.add_mesh("mesh", POINTS[None], faces=[[[0, 1, 2]]], global_step=3)
        writer.add_hparams({"rate": 0.1, "kind": "sgd", "bias": True}, {"best": 2}, None, "trial")
        writer.add_embedding(POINTS, list("abcd"), np.ones((4, 3, 2, 2)), 3, "words")
        writer.file_writer.add_graph_def(GraphDef(node=[{"name": "matmul", "op": "MatMul"}]))
        statistics = RunMetadata(step_stats={"dev_stats": [{"device": "/cpu:0"}]})
        writer.file_writer.add_run_metadata(statistics, "step3", 3)


@pytest.fixture(scope="module", params=["true", "false"])
def board(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    write_every_kind(folder)
    with TensorBoard(folder, f"--load_fast={request.param}") as server:

        def missing():
            listing = server.json("/data/plugins_listing")
            runs = {".", "both_a", "test", "trial"} - set(server.tags())
            return runs | {name for name in PLUGINS if not listing[name]["enabled"]}

        wait_for(missing, set())
        yield server


def ask(board, route, **query):
    return board.json(f"/data/plugin/{route}", run=".", **query)


def fetch(board, route, **query):
    reply = board.request(f"/data/plugin/{route}", **query)
    assert reply.status == 200, reply.body
    return reply.body


def test_scalars(board):
    assert board.series(".", "loss") == [[100, 3, 0.5]]
    assert board.points(".", "new") == [(3, 0.25)]
    assert board.points("both_a", "both") == [(3, 1)]
    assert board.points("test", "loss") == [(3, 1.5)]


def test_a_histogram(board):
    [[_, step, buckets]] = ask(board, "histograms/histograms", tag="weights")
    # The loaders differ in where the first bucket starts, for PyTorch's files too.
    assert (step, [(right, count) for _, right, count in buckets if count]) == (
        3,
        [(1.5, 1), (2, 2)],
    )


def test_an_image_and_a_video(board):
    def picture(tag):
        [entry] = ask(board, "images/images", tag=tag)
        return Image.open(io.BytesIO(fetch(board, f"images/individualImage?{entry['query']}")))

    assert np.array_equal(picture("image"), PIXELS)
    assert (picture("video").n_frames, picture("video").size) == (2, (2, 1))


def test_audio(board):
    [entry] = ask(board, "audio/audio", tag="sound")
    with wave.open(io.BytesIO(fetch(board, f"audio/individualAudio?{entry['query']}"))) as sound:
        assert sound.getframerate() == 8000
        assert np.frombuffer(sound.readframes(9), "<i2").tolist() == [0, 32767, -32767]


def test_text(board):
    [entry] = ask(board, "text/text", tag="note/text_summary")
    assert "<strong>é</strong>" in entry["text"]


def test_a_pr_curve(board):
    [curve] = ask(board, "pr_curves/pr_curves", tag="pr")["."]
    assert (curve["true_positives"], curve["false_positives"]) == ([2, 1], [1, 1])


def test_a_layout(board):
    [category] = ask(board, "custom_scalars/layout")["category"]
    assert category["chart"] == [{"title": "all", "multiline": {"tag": ["loss"]}}]


def test_a_mesh(board):
    def part(name):
        return fetch(board, "mesh/data", run=".", tag="mesh", content_type=name, sample=0, step=3)

    assert part("VERTEX") == POINTS.tobytes()
    assert np.frombuffer(part("FACE"), np.int32).tolist() == [0, 1, 2]


def test_hparams(board):
    query = {"allowedStatuses": ["STATUS_SUCCESS"], "sliceSize": 9}
    reply = board.request("/data/plugin/hparams/session_groups", body=json.dumps(query))
    [group] = json.loads(reply.body)["sessionGroups"]
    assert group["hparams"] == {"rate": 0.1, "kind": "sgd", "bias": True}
    assert [metric["value"] for metric in group["metricValues"]] == [2]


def test_an_embedding(board):
    def part(route):
        return fetch(board, f"projector/{route}", run=".", name="words:00003")

    assert part("tensor") == POINTS.tobytes()
    assert part("metadata") == b"a\nb\nc\nd\n"
    assert Image.open(io.BytesIO(part("sprite_image"))).size == (4, 4)


def test_a_graph_and_its_statistics(board):
    assert b'"MatMul"' in fetch(board, "graphs/graph", run=".")
    assert b'"/cpu:0"' in fetch(board, "graphs/run_metadata", run=".", tag="step3")
