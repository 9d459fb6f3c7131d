"""What `read` makes of the real frameworks' logs, beside TensorBoard's own loader and `export`."""

import io
import math

import numpy as np
import PIL.Image
import pytest
from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
from tensorboard.plugins.hparams import metadata as hparams_metadata
from tensorboard.util.tensor_util import make_ndarray

import program
import tensorglass

LOGS = program.CORPUS / "logs"
WRITERS = ["tensorboardx", "tf1-distributed", "tf1-estimator", "tf2-keras", "torch"]
OWN_KINDS = {"scalars", "histograms", "images", "audio", "text", "hparams"}


def peer_values(root):
    """Each (event, value) by (kind, run, tag), as TensorBoard's loader gives them."""
    series, plugins = {}, {}
    for path in sorted(root.rglob("*tfevents*")):
        run = str(path.parent.relative_to(root))
        for event in EventFileLoader(str(path)).Load():
            for value in event.summary.value:
                plugin = plugins.setdefault(
                    (run, value.tag), value.metadata.plugin_data.plugin_name
                )
                if not plugin.startswith("graph"):
                    kind = plugin if plugin in OWN_KINDS else "tensors"
                    series.setdefault((kind, run, value.tag), []).append((event, value))
    return series


def check_histogram(ours, theirs):
    rows = np.stack([ours.left, ours.right, ours.count], axis=1)
    # TensorBoard narrows PyTorch's and TensorFlow 1's buckets to float32.
    np.testing.assert_array_equal(rows.astype(theirs.dtype), theirs.reshape(-1, 3))


def check_images(ours, theirs):
    width, height, *files = theirs
    assert [image.data for image in ours] == files
    for image in ours:
        picture = PIL.Image.open(io.BytesIO(image.data))
        assert (image.width, image.height) == (int(width), int(height)) == picture.size
        assert image.format == picture.format.lower()
        np.testing.assert_array_equal(image.to_numpy(), np.atleast_3d(picture), strict=True)


def check_audio(ours, theirs):
    assert [clip.data for clip in ours] == list(theirs.reshape(len(theirs), -1)[:, 0])


def check_text(ours, theirs):
    assert [text.encode() for text in np.ravel(ours)] == list(theirs.ravel())


def check_tensor(ours, theirs):
    np.testing.assert_array_equal(ours, theirs, strict=True)


CHECKS = {
    "scalars": np.testing.assert_array_equal,
    "histograms": check_histogram,
    "images": check_images,
    "audio": check_audio,
    "text": check_text,
    "tensors": check_tensor,
}


@pytest.mark.parametrize("writer", WRITERS)
def test_every_value_equals_tensorboards(writer):
    logs = tensorglass.read(LOGS / writer, superseded=True)
    expected = {key: v for key, v in peer_values(LOGS / writer).items() if key[0] != "hparams"}
    listed = {(k, run, tag) for k in CHECKS for run in logs.runs for tag in logs.tags(run, k)}
    assert listed
    assert listed == set(expected)
    for (kind, run, tag), logged in expected.items():
        series = getattr(logs, kind)(run, tag)
        assert series.step.tolist() == [event.step for event, _ in logged]
        assert series.wall_time.tolist() == [event.wall_time for event, _ in logged]
        values = series.value if kind == "scalars" else series
        for ours, (_, value) in zip(values, logged, strict=True):
            CHECKS[kind](ours, make_ndarray(value.tensor))


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("superseded", [False, True])
def test_the_frame_has_the_rows_of_export(writer, superseded):
    rows = [
        {**row, "value": float(row["value"])}
        for row in program.export(LOGS / writer)
        if superseded or not row["superseded"]
    ]
    frame = tensorglass.read(LOGS / writer, superseded=superseded).to_pandas()
    assert rows
    assert list(frame.columns) == list(rows[0])
    np.testing.assert_equal(frame.to_dict("records"), rows)


@pytest.mark.parametrize("writer", ["tensorboardx", "tf2-keras", "torch"])
def test_hyperparameters_equal_tensorboards(writer):
    expected = {}
    for (_, run, tag), logged in peer_values(LOGS / writer).items():
        if tag == hparams_metadata.SESSION_START_INFO_TAG:
            content = logged[0][1].metadata.plugin_data.content
            values = hparams_metadata.parse_session_start_info_plugin_data(content).hparams
            expected[run] = {k: getattr(v, v.WhichOneof("kind")) for k, v in values.items()}
    assert len(expected) >= 2
    assert {t.run: t.hparams for t in tensorglass.read(LOGS / writer).hparams()} == expected


def test_tensorflows_sweep_keeps_its_types_and_last_metrics():
    trial = tensorglass.read(LOGS / "tf2-keras/sweep").hparams()[2]
    assert repr(trial.hparams) == "{'bias': False, 'optimizer': 'adam', 'rate': 0.1, 'units': 8}"
    assert trial.metrics == {"accuracy": 0.8125}


def test_pytorchs_sweep_has_a_row_for_each_trial():
    frame = tensorglass.read(LOGS / "torch/sweep").hparams().to_pandas()
    assert list(frame.index) == ["trial-0", "trial-1", "trial-2"]
    assert frame["hparam/accuracy"].tolist() == [0.5, 0.625, 0.75]


def test_text_has_the_shape_and_the_tag_that_it_was_logged_with():
    torch = tensorglass.read(LOGS / "torch/basics", tags="^note$")
    assert list(torch.text(".", "note")) == [f"**step** {step}" for step in range(3)]
    assert torch.text(".", "note/text_summary")[0] == "**step** 0"
    keras = tensorglass.read(LOGS / "tf2-keras/summaries")
    assert keras.text(".", "matrix").at(1) == [["name", "value"], ["step", "1"]]
    assert keras.text(".", "markdown")[-1].startswith("# Step 2\n")


@pytest.mark.parametrize("run", ["torch/basics", "tf2-keras/summaries", "tensorboardx/basics"])
def test_audio_decodes_to_the_tone_that_was_logged(run):
    (clip,) = tensorglass.read(LOGS / run).audio(".", "tone")[0]
    assert clip.sample_rate == 8000
    tone = [[math.sin(i * 0.3) / 2] for i in range(400)]
    np.testing.assert_allclose(clip.to_numpy(), tone, atol=1e-4)
