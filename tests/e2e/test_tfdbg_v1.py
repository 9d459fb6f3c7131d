"""tfdbg v1 dumps: those that TensorFlow 1.14 wrote, and made ones for what it seldom writes."""

import shutil

import numpy as np
import pytest

from events import bytes_field, int_field
from program import CORPUS, codes, doctor
from tfdbg_dumps import CPU, INF, NAN, Inspector, V1Run, V2Files, make_old, tensor_proto

GPU = "/job:my_worker/replica:0/task:1/device:XLA_GPU:0"


@pytest.mark.parametrize(
    ("name", "mode"), [("wrapper", "DebugIdentity"), ("hook", "DebugNumericSummary")]
)
def test_the_corpus_goes_wrong_at_its_log(serve, name, mode):
    dump = Inspector(serve(CORPUS / "logs/tf1-tfdbg"), name)
    overview = dump.overview()
    first = overview["first_bad"]
    assert (first["node"], first["op"], first["step"]) == ("loss/log", "Log", 3)
    assert (first["shape"], first["dtype"], first["device"]) == ([3], "float32", CPU)
    assert first["health"]["nan"] == 1
    assert first["health"]["max"] == pytest.approx(np.log(5.75))
    assert first["health"]["std"] == pytest.approx(np.log([1.25, 5.75]).std())
    (taken,) = first["inputs"]
    assert (taken["name"], taken["health"]["min"]) == ("loss/shifted:0", -0.75)
    assert [row["node"] for row in first["path"]][:2] == ["loss/log", "loss/total"]
    assert (overview["mode"], overview["alert_count"], overview["findings"]) == (mode, 1, [])
    assert [step["number"] for step in overview["steps"]] == [0, 1, 2, 3]
    assert overview["steps"][0]["label"].endswith(":0, update")
    assert "no stacks" in overview["notes"][0]
    if name == "wrapper":
        assert dump.value(taken).tolist() == [-0.75, 1.25, 5.75]
    else:
        assert "DebugIdentity" in dump.value(taken)


def test_dumps_are_listed_with_their_start(serve, logs):
    shutil.copytree(CORPUS / "logs/tf1-tfdbg/hook", logs / "copied")
    bare = V1Run(logs / "bare", is_bare=True)
    V2Files(logs / "v2")
    dumps = serve(logs).json("/api/debug/dumps")["dumps"]
    assert {dump["name"]: dump["wall_time"] for dump in dumps} == {
        "copied": 1798171698.826856,
        "bare": bare.start / 1e6,
        "v2": 1700000000,
    }


def test_an_input_comes_first_though_it_was_stamped_last_on_another_device(serve, logs):
    run = V1Run(logs)
    run.graph("a/log Log fed", "same Identity a/log", "s _Send same @edge")
    run.graph("r _Recv @edge", "gradients/mul Mul r other ^a", device=GPU)
    run.value("gradients/mul", 1, [NAN], device=GPU)
    run.value("a/log", 2, [NAN])
    dump = Inspector(serve(logs))
    log, mul = dump.rows()
    assert (log["node"], log["blame"], log["pass"]) == ("a/log", "origin", "forward")
    assert (mul["device"], mul["blame"], mul["pass"]) == (GPU, "inherited", "backward")
    assert dump.inputs(mul) == [log["id"], "other:0"]


def test_each_iteration_takes_the_one_before(serve, logs):
    run = V1Run(logs)
    run.graph(
        "enter Enter start",
        "merge Merge enter next",
        "switch Switch merge go",
        "half Mul switch:1",
        "next NextIteration half",
        "exit Exit switch",
        "last Neg exit",
        "start Const",
    )
    run.value("start", 0, [8.0])
    # The debug op of each merge lags behind that of its consumer.
    for i in range(4):
        run.value("merge", 10 * i + 2, [8.0 / 2**i])
    for i in range(3):
        run.value("half", 10 * i + 1, [4.0 / 2**i])
    run.value("last", 50, [-1.0])
    dump = Inspector(serve(logs))
    rows = dump.rows()
    assert [row["node"] for row in rows] == ["start", *["merge", "half"] * 3, "merge", "last"]
    assert [dump.inputs(row) for row in rows[1:]] == [[i] for i in range(8)]


def test_a_graph_with_a_cycle_still_gives_an_order(serve, logs):
    run = V1Run(logs)
    run.graph("a Neg b", "b Add a c", "c Identity d", "d Identity c")
    run.value("a", 1, [NAN])
    run.value("b", 2, [NAN])
    dump = Inspector(serve(logs))
    assert [dump.inputs(row) for row in dump.rows()] == [["a:0", "c:0"], [0]]


def test_several_debug_ops_make_one_tensor(serve, logs):
    run = V1Run(logs)
    for i, value in enumerate([1.0, 2.0, NAN]):
        run.value("x", 10 * i, [value])
        run.value("x", 10 * i + 1, [int(np.isnan(value))], op="DebugNanCount")
    pill = [1, 1, 1, 0, 0, 0, 0, 0, INF, -INF, NAN, NAN, 2, 1, 1]
    run.value("x", 19, pill, op="DebugNumericSummary")
    run.value("clean", 30, [0], op="DebugNanCount")
    run.value("spoilt", 31, [2], op="DebugNanCount")
    dump = Inspector(serve(logs))
    rows = dump.rows()
    assert [row["flaws"] for row in rows] == [[], [], ["nan"], [], ["nan"]]
    assert [row["is_measured"] for row in rows] == [True, True, True, False, True]
    assert dump.value(rows[1]).tolist() == [2.0]
    assert rows[4]["health"]["nan"] == 2
    assert "none of the dump's graphs" in dump.overview()["notes"][-1]


def test_chunks_are_joined(serve, logs):
    array = np.array([[1, 2, 3], [4, 5, INF]], "float32")
    run = V1Run(logs)
    for time in (1, 2):
        for i in range(3):
            piece = array.tobytes()[10 * i : 10 * i + 10]
            last = run.proto("x", time, tensor_proto(array, piece), chunk=(i, 3))
    last.unlink()
    make_old(logs)
    dump = Inspector(serve(logs))
    whole, part = dump.rows()
    assert whole["flaws"] == ["+inf"]
    np.testing.assert_array_equal(dump.value(whole), array)
    assert "only 2 of its 3 chunks" in part["no_value"]
    assert codes(doctor(logs)) == ["damaged-dump"]


def test_tensors_of_every_kind(serve, logs):
    run = V1Run(logs)
    run.proto("blank", 1, tensor_proto(np.zeros(3), content=b""))
    run.proto("handle", 2, int_field(1, 20) + bytes_field(4, b"handle"))
    run.proto("text", 3, int_field(1, 7) + bytes_field(8, "hello"))
    run.value("empty", 4, np.zeros((0, 2)))
    run.value("complex", 5, np.array([3 + 4j], "complex64"))
    run.value("half", 6, np.array([-INF], "float16"))
    dump = Inspector(serve(logs))
    blank, handle, text, empty, number, half = dump.rows()
    assert "not initialised" in blank["no_value"]
    assert "resource" in handle["no_value"]
    assert "string" in text["no_value"]
    assert not any(row["is_measured"] for row in (blank, handle, text))
    assert dump.value(empty).shape == (0, 2)
    assert dump.value(number).tolist() == [5]
    assert half["flaws"] == ["-inf"]
    assert doctor(logs) == []


def test_calls_that_share_a_folder_are_steps(serve, logs):
    for number in range(3):
        V1Run(logs, number, [f"f{number}:0"], is_bare=True).value("x", 1, [NAN if number else 0.0])
    overview = Inspector(serve(logs)).overview()
    assert [step["label"] for step in overview["steps"]] == ["f0:0", "f1:0", "f2:0"]
    assert overview["first_bad"]["step"] == 1


def test_a_growing_dump_is_followed(serve, logs):
    V1Run(logs, 9).value("x", 1, [1.0])
    dump = Inspector(serve(logs))
    assert dump.names() == ["x:0"]
    run = V1Run(logs, 10)
    run.value("deep/down/x", 1, [1.0])
    assert dump.overview()["step_count"] == 2
    late = run.value("deep/down/y", 2, [NAN])
    whole = late.read_bytes()
    late.write_bytes(whole[:20])
    overview = dump.overview()
    assert (overview["tensor_count"], overview["first_bad"], overview["findings"]) == (3, None, [])
    late.write_bytes(whole)
    assert dump.overview()["first_bad"]["node"] == "deep/down/y"
    shutil.rmtree(run.folder)
    assert dump.names() == ["x:0"]


@pytest.mark.parametrize("victim", ["tensor", "graph", "call"])
def test_a_file_cut_or_changed_at_any_byte_spoils_nothing_else(serve, logs, victim):
    run = V1Run(logs)
    path = {
        "graph": run.graph("x Const", "y Log x"),
        "tensor": run.value("x", 1, [-1.0]),
        "call": run.call_file,
    }[victim]
    run.value("y", 2, [NAN])
    dump = Inspector(serve(logs))
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        make_old(logs)
        overview = dump.overview()
        assert overview["first_bad"]["node"] == "y"
        assert [(f["code"], f["path"]) for f in overview["findings"]] == [
            ("damaged-dump", str(path))
        ]
    for at in range(len(whole)):
        # The files differ in size from one to the next, so that each is read anew.
        padding = int_field(2, 1) * (at % 2)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :] + padding)
        assert dump.rows()[-1]["flaws"] == ["nan"]
