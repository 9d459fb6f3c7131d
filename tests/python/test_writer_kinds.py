"""TensorBoard's own loader reads back every kind, with no framework installed."""

import io
import wave
from decimal import Decimal

import numpy as np
import pytest
from google.protobuf import text_format
from PIL import Image, ImageSequence
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.custom_scalar.layout_pb2 import Layout
from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData
from tensorboard.plugins.projector.projector_config_pb2 import ProjectorConfig
from tensorboard.util.tensor_util import make_ndarray

from tensorglass import SummaryWriter
from written import accumulate, events_in, scalars_in

RANDOM = np.random.default_rng(0)


@pytest.fixture
def writer(tmp_path):
    with SummaryWriter(tmp_path) as writer:
        yield writer


def read_back(writer, run="."):
    writer.flush()
    return accumulate(writer.log_dir / run)


def picture(writer, tag):
    return Image.open(io.BytesIO(read_back(writer).Images(tag)[-1].encoded_image_string))


@pytest.mark.parametrize(
    "value",
    [2, 2.0, np.float16(2), np.uint64(2), np.array([[2]]), [2], Decimal(2), np.longdouble(2)],
)
@pytest.mark.parametrize("step", [7, 7.9, np.int32(7), np.array([7])])
def test_a_scalar_and_its_step_may_be_of_any_numeric_type(writer, value, step):
    writer.add_scalar("x", value, step, walltime=100)
    [event] = read_back(writer).Scalars("x")
    assert (event.wall_time, event.step, event.value) == (100, 7, 2)


def test_extreme_steps_and_values_are_kept(writer):
    points = [(-1, np.inf), (2**53 + 1, -np.inf), (2**63 - 1, 1.0)]
    for step, value in points:
        writer.add_scalar("ü/损失", value, step)
    writer.add_scalar("nan", np.nan)
    events = read_back(writer)
    assert [(event.step, event.value) for event in events.Scalars("ü/损失")] == points
    assert np.isnan(events.Scalars("nan")[0].value)


def test_new_style_scalars_are_tensors_of_the_precision_asked_for(writer):
    writer.add_scalar("single", 0.1, 1, new_style=True)
    writer.add_scalar("double", 0.1, 1, new_style=True, double_precision=True)
    events = read_back(writer)
    assert make_ndarray(events.Tensors("single")[0].tensor_proto).item() == float(np.float32(0.1))
    assert make_ndarray(events.Tensors("double")[0].tensor_proto).item() == 0.1
    assert events.PluginTagToContent("scalars").keys() == {"single", "double"}


def test_log_writes_many_scalars_and_joins_nested_keys(writer):
    writer.log({"loss": 0.5, "norms": {"a": np.float32(1), "b": True}}, 3)
    events = read_back(writer)
    found = {tag: events.Scalars(tag)[0].value for tag in events.Tags()["scalars"]}
    assert found == {"loss": 0.5, "norms/a": 1, "norms/b": 1}


def test_add_scalars_keeps_its_sub_runs_inside_the_log_folder(tmp_path):
    with SummaryWriter(tmp_path / "logs") as writer:
        writer.add_scalars("a/b", {"train": 1, "x/../../../out": 2, "http://host": 3}, 5)
    assert scalars_in(tmp_path / "logs/a_b_train", "a/b") == [(5, 1)]
    assert len(list((tmp_path / "logs").rglob("*tfevents*"))) == 4


@pytest.mark.parametrize(
    "dtype",
    ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", ">f4", "c8", "c16"],
)
def test_a_tensor_keeps_its_type_and_shape(writer, dtype):
    tensor = np.arange(6).reshape(2, 3).astype(dtype).T
    writer.add_tensor("t", tensor, 1)
    found = make_ndarray(read_back(writer).Tensors("t")[0].tensor_proto)
    assert (found.dtype.name, found.tolist()) == (tensor.dtype.name, tensor.tolist())


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i4", "?"])
@pytest.mark.parametrize("bins", ["tensorflow", "auto", 7, [-50, 0, 1, 50]])
def test_a_histogram_has_the_counts_that_numpy_finds(writer, dtype, bins):
    values = (3 * RANDOM.normal(size=(41, 51))).astype(dtype)[:, ::2]
    writer.add_histogram("h", values, 1, bins)
    found = read_back(writer).Histograms("h")[0].histogram_value
    exact = values.astype(float)
    assert found.bucket == [0, *np.histogram(exact, found.bucket_limit)[0]]
    assert (found.min, found.max, found.num) == (exact.min(), exact.max(), sum(found.bucket))
    assert (found.sum, found.sum_squares) == pytest.approx((exact.sum(), (exact**2).sum()))


def test_a_diverged_tensor_is_one_warning_and_its_finite_values_are_kept(writer, caplog):
    writer.add_histogram("h", [1.0, np.nan, np.inf], 1)
    writer.add_histogram("h", [np.nan], 2, bins="auto")
    [event] = read_back(writer).Histograms("h")
    assert (event.histogram_value.num, event.histogram_value.max) == (1, 1)
    [warning] = caplog.messages
    assert "'h' has 2 of 3 values that are NaN or infinite at step 1" in warning


@pytest.mark.parametrize("channels", [2, 3, 4])
def test_an_image_keeps_every_pixel(writer, channels):
    pixels = RANDOM.integers(0, 256, (5, 7, channels), np.uint8)
    writer.add_image("i", pixels.transpose(2, 0, 1))
    assert np.array_equal(picture(writer, "i"), pixels)


def test_floats_are_clipped_and_nan_is_black(writer):
    writer.add_image("i", [[-1, np.nan, 0.5, 2, np.inf]], dataformats="HW")
    assert np.array(picture(writer, "i"))[0, :, 0].tolist() == [0, 0, 127, 255, 255]


def test_boxes_are_outlined_and_labelled_even_past_the_edge(writer):
    boxes = [[5, 5, 30, 25], [-10, -10, 99, 99], [np.nan] * 4]
    writer.add_image_with_boxes(
        "i", np.zeros((3, 40, 50)), boxes, labels=["cat", "", ""], rescale=2
    )
    pixels = np.array(picture(writer, "i"))
    assert pixels.shape == (80, 100, 3)
    assert (pixels[10:12, 10:61] == (255, 0, 0)).all()
    assert not pixels[14:40, 14:56].any()
    assert (pixels[44:51, 10:24] == 255).all(axis=-1).sum() == 24  # The ink of C, A and T.


def test_a_label_stays_whole_at_the_edge_and_loses_its_accents(writer):
    def ink(tag, left, label):
        boxes = np.array([[left, 5, left + 8, 15]])
        writer.add_image_with_boxes(tag, np.zeros((3, 20, 60)), boxes, labels=label)
        return np.count_nonzero(np.array(picture(writer, tag))[..., 1])

    assert ink("edge", 50, "café\n[7]") == ink("within", 0, "CAFE [7]") > 0
    assert ink("outside", 70, "cat") == 0


def test_a_video_of_few_colours_is_exact_and_loops(writer):
    clip = RANDOM.integers(0, 6, (1, 4, 3, 9, 11), np.uint8) * 51
    writer.add_video("v", clip, fps=10)
    gif = picture(writer, "v")
    assert (gif.info["duration"], gif.info["loop"]) == (100, 0)
    frames = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    assert np.array_equal(frames, clip[0].transpose(0, 2, 3, 1))


def test_a_video_of_many_colours_stays_close(writer):
    across, down = np.meshgrid(np.arange(256), np.arange(256))
    frame = np.stack([across, down, (across + down) // 2]).astype(np.uint8)
    writer.add_video("v", np.stack([frame[None], frame[None]]))
    found = np.array(picture(writer, "v").convert("RGB"), int)
    assert np.abs(found - np.tile(frame.transpose(1, 2, 0), (1, 2, 1))).max() <= 12


def test_audio_may_be_stereo_with_the_channels_first(writer, caplog):
    writer.add_audio("a", [[0, 0.5, 2], [-1, np.nan, 0]], sample_rate=8000)
    [event] = read_back(writer).Audio("a")
    with wave.open(io.BytesIO(event.encoded_audio_string)) as clip:
        assert (clip.getnchannels(), clip.getframerate(), event.length_frames) == (2, 8000, 3)
        samples = np.frombuffer(clip.readframes(3), "<i2")
    assert samples.tolist() == [0, -32767, 16383, 0, 32767, 0]
    assert "'a' has samples outside [-1, 1]" in caplog.text


def test_text_stays_as_it_was(writer):
    for step, text in enumerate(["<b>é</b>\0", "", "\udce9"]):
        writer.add_text("t", text, step)
    found = [
        event.tensor_proto.string_val[0] for event in read_back(writer).Tensors("t/text_summary")
    ]
    assert found == ["<b>é</b>\0".encode(), b"", rb"\udce9"]


def test_a_pr_curve_counts_at_each_threshold(writer):
    writer.add_pr_curve("pr", [1, 0, 1, 0], [1.0, 0.5, 0.4, 0.0], num_thresholds=3, weights=2)
    rows = make_ndarray(read_back(writer).Tensors("pr")[0].tensor_proto)
    assert rows.tolist() == [
        [4, 2, 2],
        [4, 2, 0],
        [0, 2, 4],
        [0, 2, 2],
        [0.5, 0.5, 1],
        [1, 0.5, 0.5],
    ]


def test_hparams_keep_their_types_and_may_go_in_the_run_itself(writer):
    values = {"rate": np.float32(0.5), "bias": False, "name": "", "layers": 0, "unset": None}
    writer.add_hparams(values, {"accuracy": 0.75}, {"bias": [True, False]}, run_name=".")
    events = read_back(writer)
    contents = events.PluginTagToContent("hparams")
    start = HParamsPluginData.FromString(contents["_hparams_/session_start_info"])
    kinds = {name: value.ListFields() for name, value in start.session_start_info.hparams.items()}
    assert {name: (field.name, value) for name, [(field, value)] in kinds.items()} == {
        "rate": ("number_value", 0.5),
        "bias": ("bool_value", False),
        "name": ("string_value", ""),
        "layers": ("number_value", 0),
    }
    experiment = HParamsPluginData.FromString(contents["_hparams_/experiment"]).experiment
    assert list(experiment.hparam_infos[1].domain_discrete) == [True, False]
    assert events.Scalars("accuracy")[0].value == 0.75
    assert len(list(writer.log_dir.iterdir())) == 1


def test_a_layout_groups_charts_by_category(writer):
    writer.add_custom_scalars({"A": {"x": ["Multiline", ["a", "b"]], "y": ["Margin", list("vlu")]}})
    [event] = read_back(writer).Tensors("custom_scalars__config__")
    [category] = Layout.FromString(event.tensor_proto.string_val[0]).category
    assert category.chart[0].multiline.tag == ["a", "b"]
    assert category.chart[1].margin.series[0].upper == "u"


def test_embeddings_of_an_earlier_process_stay_listed(tmp_path):
    points = RANDOM.normal(size=(3, 4)).astype(np.float32)
    tag = '../é "quoted"\n'
    for step in [1, 2, 2]:
        with SummaryWriter(tmp_path) as writer:
            writer.add_embedding(points, ["a\tb", "", "c\nd"], global_step=step, tag=tag)
    config = text_format.Parse((tmp_path / "projector_config.pbtxt").read_text(), ProjectorConfig())
    assert [entry.tensor_name for entry in config.embeddings] == [f"{tag}:00001", f"{tag}:00002"]
    entry = config.embeddings[1]
    assert np.array_equal(np.loadtxt(tmp_path / entry.tensor_path, np.float32), points)
    assert (tmp_path / entry.metadata_path).read_text() == "a\\tb\n''\nc\\nd\n"


def test_ready_made_messages_are_written_as_they_are(writer):
    summary = Summary(value=[Summary.Value(tag="x", simple_value=1)])
    writer.file_writer.add_summary(summary, 1)
    writer._get_file_writer().add_event(Event(summary=summary), 2, walltime=50)
    assert [event.step for event in read_back(writer).Scalars("x")] == [1, 2]


def test_purge_step_marks_a_restart_once(tmp_path):
    writer = SummaryWriter(tmp_path, purge_step=5, filename_suffix=".mine")
    for step in (5, 6):
        writer.add_scalar("x", 1, step)
        writer.close()
    assert [event.step for event in events_in(tmp_path) if event.HasField("session_log")] == [5]
    assert len(list(tmp_path.glob("*.mine"))) == 2


WRONG_CALLS = {
    "expected one number": lambda w: w.add_scalar("it", np.zeros(2)),
    "got a str": lambda w: w.add_scalar("it", "1.5"),
    "got a NoneType": lambda w: w.add_scalar("it", None),
    "complex": lambda w: w.add_scalar("it", 1j),
    "too large": lambda w: w.add_scalar("it", 10**400),
    "step must be a whole number": lambda w: w.add_scalar("it", 1, "3"),
    "64 bits": lambda w: w.add_scalar("it", 1, 2**63),
    "wall time": lambda w: w.add_scalar("it", 1, 1, np.nan),
    "got a list": lambda w: w.log({"fine": 1, "it": ["a"]}, 1),
    "must be a dict": lambda w: w.add_scalars("it", [1]),
    "at least one element": lambda w: w.add_histogram("it", []),
    "ascending": lambda w: w.add_histogram("it", [1], bins=[2, 1]),
    "not a valid estimator": lambda w: w.add_histogram("it", [1], bins="best"),
    "2 bucket limits but 1": lambda w: w.add_histogram_raw("it", 0, 1, 1, 1, 1, [0, 1], [1]),
    "name the axes": lambda w: w.add_image("it", np.zeros((32, 32, 3))),
    "order of the axes": lambda w: w.add_image("it", np.zeros((3, 3)), dataformats="HH"),
    "image is empty": lambda w: w.add_images("it", np.zeros((0, 3, 2, 2))),
    "boxes as": lambda w: w.add_image_with_boxes("it", np.zeros((3, 2, 2)), [1, 2]),
    "Matplotlib": lambda w: w.add_figure("it", "plot"),
    "clips, frames": lambda w: w.add_video("it", np.zeros((2, 3, 4, 4))),
    "frame rate": lambda w: w.add_video("it", np.zeros((1, 2, 3, 4, 4)), fps=0),
    "sample_rate": lambda w: w.add_audio("it", [0, 1], sample_rate=0),
    "must be a str": lambda w: w.add_text("it", 5),
    "one for each label": lambda w: w.add_pr_curve("it", [0, 1], [0.5]),
    "labels must be 0 or 1": lambda w: w.add_pr_curve("it", [0, 2], [0.5, 0.5]),
    "same shape": lambda w: w.add_pr_curve_raw("it", [1], [1], [1], [1], [1], [1, 2]),
    "vertices as": lambda w: w.add_mesh("it", np.zeros((4, 3))),
    "2 points but 1 rows": lambda w: w.add_embedding(np.zeros((2, 2)), ["a"], tag="it"),
    "pass str": lambda w: w.add_hparams({"it": [1, 2]}, {}),
    "same type": lambda w: w.add_hparams({"it": 1}, {}, {"it": ["a"]}),
    "three tags": lambda w: w.add_custom_scalars_marginchart(["a"], title="it"),
}


@pytest.mark.parametrize("cause", WRONG_CALLS)
def test_a_wrong_argument_raises_names_the_tag_and_writes_nothing(writer, cause):
    with pytest.raises((TypeError, ValueError), match=f"^Cannot log 'it': .*{cause}"):
        WRONG_CALLS[cause](writer)
    writer.flush()
    assert len(events_in(writer.log_dir)) == len(list(writer.log_dir.iterdir())) == 1


@pytest.mark.parametrize("tag", [5, None, b"x", "\udce9"])
def test_a_tag_must_be_text(writer, tag):
    with pytest.raises((TypeError, ValueError), match="Cannot log"):
        writer.add_scalar(tag, 1.0, 1)


def test_a_malformed_message_is_refused(writer):
    with pytest.raises(ValueError, match="well-formed"):
        writer.file_writer.add_summary(b"\x0a\x05ab")
