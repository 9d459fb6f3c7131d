"""Debugger V2 dumps made byte by byte. tests/frameworks/keras has those that TensorFlow writes."""

import numpy as np
import pytest

import tfdbg_dumps
from events import append, bytes_field, overwrite, record
from program import codes, doctor
from tfdbg_dumps import CPU, INF, NAN, Inspector, V2Files, make_old

BAD = np.array([[NAN, -INF, -1], [0, 2, 3]], "float32")
OPS = ("x Placeholder", "Log Log x", "Sum Sum Log axis", "Identity Identity Sum")


def train(files, *losses):
    for loss in losses:
        files.execute("Neg", [1], 2, [1.0])
        files.trace("step", "Log", [loss])
        files.trace("step", "Sum", loss)
        files.call("step", [2], 3, loss)
    return files


def begin(folder, **options):
    files = V2Files(folder, **options)
    files.graph("step", *OPS)
    return files


def test_a_step_is_a_call_with_the_eager_ops_before_it(serve, logs):
    files = train(begin(logs), 1.0, NAN)
    files.execute("Neg", [3], 4, NAN, line=2)
    dump = Inspector(serve(logs))
    overview = dump.overview()
    assert [(step["label"], step["end"]) for step in overview["steps"]] == [
        ("step", 4),
        ("step", 8),
        ("eager ops", 9),
    ]
    rows = dump.rows()[4:]
    assert [(row["node"], row["blame"], dump.inputs(row)) for row in rows] == [
        ("eager/train.py@1/Neg", "none", ["eager/train.py@1/Neg/input_0:0"]),
        ("Log", "origin", [4]),
        ("Sum", "inherited", [5, "axis:0"]),
        ("step", "inherited", [6]),
        ("eager/train.py@2/Neg", "inherited", [7]),
    ]
    assert {row["device"] for row in rows} == {CPU}
    assert overview["first_bad"]["source"]["text"] == "line 2"
    assert (overview["framework"], overview["findings"]) == ("TensorFlow 2.19.0", [])


@pytest.mark.parametrize(
    ("mode", "flaws", "shape", "health"),
    [
        ("NO_TENSOR", [], None, {}),
        ("CURT_HEALTH", ["unspecified"], None, {}),
        ("THREE_SLOTS", ["nan", "-inf"], None, {"positive_infinity": 0}),
        ("SHAPE", [], [2, 3], {"count": 6}),
        ("CONCISE_HEALTH", ["nan", "-inf"], None, {"count": 6, "nan": 1, "positive_infinity": 0}),
        ("FULL_HEALTH", ["nan", "-inf"], [-1, -1], {"negative": 1, "zero": 1, "positive": 2}),
        ("FULL_TENSOR", ["nan", "-inf"], [2, 3], {"negative_infinity": 1, "max": 3, "mean": 1}),
    ],
)
def test_each_mode_tells_what_it_knows(serve, logs, mode, flaws, shape, health):
    files = begin(logs, mode=getattr(tfdbg_dumps, mode))
    files.trace("step", "Log", BAD)
    files.execute("Neg", [], 1, BAD)
    dump = Inspector(serve(logs))
    assert len(dump.rows()) == 2
    for row in dump.rows():
        assert (row["flaws"], row["shape"], row["is_measured"]) == (flaws, shape, bool(flaws))
        assert row["health"].items() >= health.items()
        if mode == "FULL_TENSOR":
            np.testing.assert_array_equal(dump.value(row), BAD)
        else:
            assert "FULL_TENSOR" in dump.value(row)


def test_a_shape_of_high_rank_keeps_its_last_sizes(serve, logs):
    V2Files(logs, tfdbg_dumps.SHAPE).execute("Fill", [], 1, np.zeros((2, 1, 1, 1, 1, 3, 4)))
    assert Inspector(serve(logs)).rows()[0]["shape"] == [-1, 1, 1, 1, 1, 3, 4]


def test_a_remote_worker_traces_its_clients_graph(serve, logs):
    client, worker = begin(logs, host="a"), V2Files(logs, host="b.example")
    client.execute("Neg", [], 2, [1.0], time=100)
    worker.trace("step", "Log", [NAN], time=101)
    client.trace("step", "Sum", NAN, time=102)
    client.call("step", [2], 3, NAN, time=103)
    dump = Inspector(serve(logs))
    first = dump.overview()["first_bad"]
    assert (first["op"], first["device"]) == ("Log", f"{CPU} on b.example")
    assert first["source"]["line"] == 2
    assert [dump.inputs(row)[0] for row in dump.rows()[1:]] == [0, 1, 2]


def test_two_programs_keep_their_own_tensor_ids(serve, logs):
    one, other = V2Files(logs, host="a", run_id="1"), V2Files(logs, host="b", run_id="2")
    one.execute("Log", [], 1, NAN, time=100)
    other.execute("Exp", [], 1, 1.0, time=101)
    one.execute("Neg", [1], 2, NAN, time=102)
    other.execute("Neg", [1], 2, -1.0, time=103)
    dump = Inspector(serve(logs))
    assert [dump.inputs(row) for row in dump.rows()] == [[], [], [0], [1]]
    assert "2 programs" in dump.overview()["notes"][0]


def test_calls_without_their_traces_are_a_gap_unless_those_may_yet_come(logs):
    files = train(begin(logs), 1.0)
    files.call("step", [2], 3, 1.0)
    assert doctor(logs) == []
    train(files, 1.0)
    (finding,) = doctor(logs)
    assert finding["code"] == "dump-has-gaps"
    assert "circular_buffer_size=-1" in finding["fix"]


@pytest.mark.parametrize("ending", [*V2Files.ENDINGS, V2Files.TRACES])
def test_a_file_may_arrive_byte_by_byte(serve, logs, ending):
    path = train(begin(logs), 1.0, NAN).paths[ending]
    dump = Inspector(serve(logs))
    complete = (dump.overview(), [dump.tensor(row) for row in dump.rows()])
    whole = path.read_bytes()
    path.write_bytes(b"")
    counts = []
    for byte in whole:
        overview = dump.overview()
        assert set(codes(overview["findings"])) <= {"dump-has-gaps"}
        counts.append(overview["tensor_count"])
        append(path, bytes([byte]))
    assert (dump.overview(), [dump.tensor(row) for row in dump.rows()]) == complete
    assert counts == sorted(counts)
    assert set(counts) == ({4, 5, 6, 7} if ending in {"execution", V2Files.TRACES} else {8})


def test_any_changed_byte_costs_one_record(serve, logs):
    path = train(begin(logs), 1.0, NAN).paths[V2Files.TRACES]
    dump = Inspector(serve(logs))
    whole = path.read_bytes()
    # The last record is left alone, and a new file stands in each time.
    for at in range(len(whole) * 3 // 4):
        changed = path.with_name("changed")
        changed.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        changed.replace(path)
        overview = dump.overview()
        assert (overview["tensor_count"], codes(overview["findings"])) == (7, ["damaged-dump"])


@pytest.mark.parametrize("ending", ["stack_frames", "graphs", "execution", V2Files.TRACES])
def test_sound_records_of_nonsense_are_survived(serve, logs, ending):
    path = train(begin(logs), NAN).paths[ending]
    whole = path.read_bytes()
    payloads = []
    while whole:
        size = int.from_bytes(whole[:8], "little")
        payloads.append(whole[12 : 12 + size])
        whole = whole[16 + size :]
    for payload in payloads:
        for at in range(len(payload)):
            for mask in (0x01, 0xFF):
                changed = payload[:at] + bytes([payload[at] ^ mask]) + payload[at + 1 :]
                append(path, record(changed))
    dump = Inspector(serve(logs))
    overview = dump.overview()
    assert overview["first_bad"] is not None
    assert "sound checksum" in overview["findings"][0]["message"]
    for row in dump.rows():
        assert all(taken < row["id"] for taken in dump.inputs(row) if isinstance(taken, int))


def test_a_lost_source_file_does_not_shift_the_others(serve, logs):
    files = train(begin(logs), NAN)
    files.add("source_files", 4, bytes_field(1, "/home/me/other.py"))
    overwrite(files.paths["source_files"], 20, b"??")
    assert Inspector(serve(logs)).overview()["first_bad"]["stack"] == []


def test_missing_and_abandoned_files_are_reported_once_they_are_old(logs):
    files = train(begin(logs), NAN)
    files.paths["stack_frames"].unlink()
    append(files.paths["execution"], b"\x10\x00")
    assert doctor(logs) == []
    make_old(logs)
    assert [(f["code"], f["path"]) for f in doctor(logs)] == [
        ("damaged-dump", str(files.paths["stack_frames"])),
        ("incomplete-record", str(files.paths["execution"])),
    ]


def test_a_dump_that_is_written_anew_is_read_anew(serve, logs):
    train(begin(logs), 1.0)
    dump = Inspector(serve(logs))
    assert dump.overview()["first_bad"] is None
    train(begin(logs), NAN, 1.0)
    assert dump.overview()["first_bad"]["step"] == 0
