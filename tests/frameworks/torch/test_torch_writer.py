"""The same calls, made on PyTorch's writer and on ours, give TensorBoard equal values."""

import collections
import inspect
import io

import numpy as np
import pytest
import torch
from google.protobuf import text_format
from matplotlib import pyplot
from PIL import Image
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
from tensorboard.compat.proto.config_pb2 import RunMetadata
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData
from tensorboard.plugins.mesh.plugin_data_pb2 import MeshPluginData
from tensorboard.plugins.projector.projector_config_pb2 import ProjectorConfig
from tensorboard.util.tensor_util import make_ndarray
from torch.utils.tensorboard import FileWriter
from torch.utils.tensorboard import SummaryWriter as TorchWriter

from tensorglass import Monitor, SummaryWriter

torch.manual_seed(0)
VALUES = torch.randn(5000, requires_grad=True)
IMAGES = torch.rand(11, 3, 6, 9)
CHANCES = torch.rand(2000)
CURVE = [np.linspace(row, 0, 5) for row in range(1, 7)]


def figure():
    drawn, axes = pyplot.subplots(figsize=(2, 1))
    axes.plot([1, 3, 2])
    return drawn


CALLS = {
    "scalar": lambda w: w.add_scalar("t", VALUES[0] * 2, torch.tensor(4), 12.5),
    "scalar without a step": lambda w: w.add_scalar("t", 0.1),
    "bfloat16 scalar": lambda w: w.add_scalar("t", torch.tensor([1.5], dtype=torch.bfloat16), 1),
    "new-style scalar": lambda w: w.add_scalar("t", 0.1, 1, None, True, True),
    "scalars": lambda w: w.add_scalars("a/b", {"x": 1, "y": VALUES[1]}, 2),
    "tensor": lambda w: w.add_tensor("t", torch.arange(6).reshape(2, 3).T, 1),
    "histogram": lambda w: w.add_histogram("t", VALUES, 1),
    "constant histogram": lambda w: w.add_histogram("t", torch.zeros(9), 1),
    "histogram in 12 bins": lambda w: w.add_histogram("t", VALUES, 1, 12),
    "histogram in automatic bins": lambda w: w.add_histogram("t", VALUES, 1, "fd"),
    "histogram in given bins": lambda w: w.add_histogram("t", VALUES, 1, [-1, 0, 0.5, 9, 10]),
    "histogram in fewer bins": lambda w: w.add_histogram("t", VALUES, 1, max_bins=100),
    "histogram in the default bins": lambda w: w.add_histogram("t", VALUES, 1, w.default_bins),
    "histogram in replaced default bins": lambda w: (
        setattr(w, "default_bins", [-9, 0, 9]),
        w.add_histogram("t", VALUES, 1),
    ),
    "raw histogram": lambda w: w.add_histogram_raw("t", 0, 2, 3, 3, 5, [1, 2], [1, 2], 1),
    "image": lambda w: w.add_image("t", IMAGES[0] * 1.5 - 0.2, 1),
    "grey image": lambda w: w.add_image("t", IMAGES[0, 0], 1, dataformats="WH"),
    "image of bytes": lambda w: w.add_image(
        "t", (IMAGES[0] * 255).byte().permute(1, 2, 0), 1, None, "HWC"
    ),
    "images": lambda w: w.add_images("t", IMAGES, 1),
    "grey images": lambda w: w.add_images("t", IMAGES[:3, :1], 1),
    "image with no boxes": lambda w: w.add_image_with_boxes("t", IMAGES[0], torch.zeros(0, 4), 1),
    "figure": lambda w: w.add_figure("t", figure(), 1),
    "figures": lambda w: w.add_figure("t", [figure(), figure()], 1),
    "audio": lambda w: w.add_audio("t", torch.sin(torch.arange(99.0).double())[None], 1, 8000),
    "text": lambda w: w.add_text("t", "**é**", 1),
    "pr curve": lambda w: w.add_pr_curve("t", VALUES[:2000] > 0, CHANCES, 1),
    "pr curve at its thresholds": lambda w: w.add_pr_curve(
        "t", torch.ones(11), torch.arange(11) / 10, 1, 11
    ),
    "weighted pr curve": lambda w: w.add_pr_curve(
        "t", CHANCES > 0.3, CHANCES, 1, 20, np.arange(2000)
    ),
    "raw pr curve": lambda w: w.add_pr_curve_raw("t", *CURVE, 1, 5),
    "layout": lambda w: w.add_custom_scalars(
        {"A": {"x": ["Margin", list("abc")]}, "B": {"y": ["Multiline", ["d"]]}}
    ),
    "multiline chart": lambda w: w.add_custom_scalars_multilinechart(["a", "b"]),
    "margin chart": lambda w: w.add_custom_scalars_marginchart(list("abc"), "A", "x"),
    "points": lambda w: w.add_mesh("t", IMAGES[0, :, :, :3]),
    "mesh": lambda w: w.add_mesh(
        "t",
        IMAGES[0, :1, :, :3],
        torch.full((1, 6, 3), 9),
        torch.tensor([[[0, 1, 2]]]),
        {"b": 1, "a": 2},
        3,
    ),
    "hparams": lambda w: w.add_hparams(
        {"rate": 0.1, "kind": "sgd", "n": torch.tensor([3.0])},
        {"m": 0.5},
        {"kind": ["sgd", "adam"]},
        "trial",
        7,
    ),
}


def plain(value):
    """What a summary value means, whichever of the equivalent encodings it has."""
    kind = value.WhichOneof("value")
    plugin = value.metadata.plugin_data
    message = {"hparams": HParamsPluginData, "mesh": MeshPluginData}.get(plugin.plugin_name)
    content = message.FromString(plugin.content) if message else plugin.content
    data = getattr(value, kind) if kind else None
    if kind == "tensor":
        array = make_ndarray(data)
        data = array.dtype, array.shape, array.tolist()
    elif kind == "image":
        pixels = np.array(Image.open(io.BytesIO(data.encoded_image_string)))
        data = data.height, data.width, data.colorspace, pixels.tolist()
    elif kind == "histo":
        data.sum, data.sum_squares = round(data.sum, 8), round(data.sum_squares, 8)
    return value.tag, plugin.plugin_name, content, data


def contents(folder):
    return [
        (file.parent.relative_to(folder), event.step, plain(value))
        for file in sorted(folder.rglob("*tfevents*"))
        for event in LegacyEventFileLoader(str(file)).Load()
        for value in event.summary.value
    ]


def write_with_both(folder, call):
    for name, kind in [("ours", SummaryWriter), ("theirs", TorchWriter)]:
        with kind(str(folder / name)) as writer:
            call(writer)
    return folder / "ours", folder / "theirs"


@pytest.mark.parametrize("name", CALLS)
def test_tensorboard_reads_equal_values(tmp_path, name):
    ours, theirs = write_with_both(tmp_path, CALLS[name])
    assert contents(ours) == contents(theirs) != []


@pytest.mark.parametrize("name", CALLS)
def test_a_subclass_sees_the_calls_that_it_would_under_pytorch(tmp_path, name):
    def calls_seen(base):
        seen = []

        def spy(method):
            def override(self, *arguments, **options):
                seen.append((method, len(arguments), sorted(options)))
                getattr(base, method)(self, *arguments, **options)

            return override

        overrides = {method: spy(method) for method in vars(TorchWriter) if method[:4] == "add_"}
        with type("Subclass", (base,), overrides)(str(tmp_path)) as writer:
            CALLS[name](writer)
        return seen

    assert calls_seen(SummaryWriter) == calls_seen(TorchWriter) != []


def test_what_libraries_reach_for_behind_the_methods_is_there(tmp_path):
    def call(writer):
        assert set(dir(writer)) >= {name for name in dir(theirs) if name[0] != "_"}
        [file_writer] = writer.all_writers.values()
        assert set(dir(file_writer)) >= {name for name in vars(FileWriter) if name[0] != "_"}
        file_writer.add_graph((GraphDef(node=[{"name": "a"}]), RunMetadata()), 5)
        file_writer.add_onnx_graph(GraphDef(node=[{"name": "b"}]), 6)

    def graphs(folder):
        [file] = folder.glob("*tfevents*")
        return [
            (event.wall_time, event.graph_def, event.tagged_run_metadata.tag)
            for event in LegacyEventFileLoader(str(file)).Load()
            if not event.file_version
        ]

    with TorchWriter(str(tmp_path / "model")) as theirs:
        folders = write_with_both(tmp_path, call)
    assert graphs(folders[0]) == graphs(folders[1]) != []


def test_an_embedding_has_the_same_files(tmp_path):
    metadata = [(index, f"word {index}") for index in range(11)]
    square = IMAGES[..., :6]
    folders = write_with_both(
        tmp_path,
        lambda w: w.add_embedding(IMAGES[:, 0, 0], metadata, square, 3, "a/b", ["n", "word"]),
    )

    def read(folder):
        config = text_format.Parse(
            (folder / "projector_config.pbtxt").read_text(), ProjectorConfig()
        )
        [entry] = config.embeddings
        return (
            entry,
            np.loadtxt(folder / entry.tensor_path, np.float32).tolist(),
            (folder / entry.metadata_path).read_text(),
            np.array(Image.open(folder / entry.sprite.image_path)).tolist(),
        )

    assert read(folders[0]) == read(folders[1])


@pytest.mark.parametrize("name", ["__init__", *(n for n in vars(TorchWriter) if n[0] != "_")])
def test_every_method_takes_the_same_parameters(name):
    def parameters(kind):
        found = inspect.signature(getattr(kind, name)).parameters.values()
        return [(parameter.name, parameter.default) for parameter in found]

    assert parameters(SummaryWriter) == parameters(TorchWriter)


@pytest.mark.parametrize(
    "convert",
    [
        lambda t: t.bfloat16() * 1e30,
        lambda t: t.to(torch.float8_e4m3fn),
        lambda t: t.to_sparse(),
        torch.nn.Parameter,
        list,
        lambda t: [0.0, *t.requires_grad_()[1:]],
        lambda t: collections.deque(t.requires_grad_()),
    ],
)
def test_unusual_tensors_are_taken_whole(tmp_path, convert):
    with SummaryWriter(tmp_path) as writer:
        writer.add_histogram("t", convert(torch.tensor([0.0, 1.0, 2.0])))
    [(_, _, (_, _, _, histogram))] = contents(tmp_path)
    assert (histogram.num, histogram.min) == (3, 0)
    assert histogram.sum == 1.5 * histogram.max > 0


def test_a_tensor_with_no_data_is_refused_by_name(tmp_path):
    with (
        SummaryWriter(tmp_path) as writer,
        pytest.raises((TypeError, ValueError), match=r"'t'.*meta"),
    ):
        writer.add_scalar("t", torch.ones(1, device="meta"))


def test_a_stage_takes_logits_that_need_gradients(tmp_path):
    logits = torch.tensor([[2.0, 1.0], [0.0, 3.0], [1.0, 0.0]], requires_grad=True)
    with SummaryWriter(tmp_path) as writer, writer.stage("test") as stage:
        stage.accuracy("accuracy", torch.tensor([0, 1, 1]), logits)
        stage.mean("loss", logits.mean(), 3)
    assert stage.results() == pytest.approx({"accuracy": 2 / 3, "loss": 7 / 6})


def test_a_monitor_takes_a_module_for_its_parameters_and_never_calls_it(tmp_path):
    model = torch.nn.Sequential(torch.nn.Linear(2, 2, bias=False))
    model.register_forward_pre_hook(lambda *_: pytest.fail("The model was called."))
    with Monitor(tmp_path, scalars_every=None) as monitor:
        monitor.step(0, {"weights": model})
    assert [tag for _, _, (tag, *_) in contents(tmp_path)] == ["weights/0/weight"]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bool, torch.uint8])
def test_a_logged_tensor_can_still_be_resized(tmp_path, dtype):
    tensor = torch.ones(4, dtype=dtype)
    with SummaryWriter(tmp_path) as writer:
        writer.add_histogram("ones", tensor, 0)
    assert tensor.resize_(4096).shape == (4096,)
