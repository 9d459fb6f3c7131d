"""Limits of docs/limits.md on files, tried on both sides where that is cheap, under the caps."""

import json
import os
import shutil
import struct
from itertools import pairwise

import numpy as np
import pytest

import crowded_files as crowded
from boastful_files import FLOAT, padded_tensor
from caps import capped
from captures import MAGIC, Capture
from events import append, bytes_field, record_header, scalar, scalars, write_run
from live_client import workers
from program import ROOT, codes, doctor, parse_json, run
from projector_client import CONFIG, Embedding, write_raw
from tensor_events import STRING, logged
from tfdbg_dumps import NAN, V2Files
from trace_client import Opened
from xplanes import Plane, write_space

MIB = 1 << 20
SLICE = {"ph": "X", "name": "op", "pid": 1, "tid": 1, "ts": 1, "dur": 1}


def findings_of(path):
    return doctor(path, preexec_fn=capped())


def complaints(path):
    return " ".join(f"{finding['code']}: {finding['message']}" for finding in findings_of(path))


def write_sparse(path, size, start=b""):
    path.write_bytes(start)
    os.truncate(path, size)
    return path


def test_the_length_of_a_record(logs):
    for length in (2**31 - 1, 2**31):
        write_run(logs / str(length), scalars([0]), record_header(length), b"more")
    assert "damaged-record" not in codes(findings_of(logs / str(2**31 - 1)))
    assert "damaged-record" in codes(findings_of(logs / str(2**31)))


def test_the_search_after_damage(logs):
    # Checking each of these claims would take a terabyte of checksums.
    claims = (record_header(4 * MIB) + b"!") * (8 * MIB // 13)
    append(write_run(logs, scalar(0, 1)), claims)
    assert "damaged-record" in codes(findings_of(logs))


def padded(plugin, dtype, shape):
    return logged("padded", padded_tensor(dtype, shape), 0, plugin)


def layout_of(size):
    overhead = len(crowded.category("t" * size)) - size + 2
    return crowded.layout([crowded.category("t" * (size - overhead))])


# A record of a given size, a size within the limit, one past it, and the words of the refusal.
SUMMARIES = {
    "histogram": (lambda size: padded("histograms", FLOAT, [size, 3]), 5400, 5500, "shape"),
    "pr curve": (lambda size: padded("pr_curves", FLOAT, [6, size]), 2700, 2800, "shape"),
    "images": (lambda size: padded("images", STRING, [size]), 1025, 1026, "claims 1026 strings"),
    "layout": (layout_of, MIB, MIB + 1, "1 MiB at most"),
}


@pytest.mark.parametrize(("make", "within", "past", "words"), SUMMARIES.values(), ids=SUMMARIES)
def test_the_size_of_a_summary(logs, make, within, past, words):
    for size in (within, past):
        write_run(logs / str(size), scalars([0]), make(size))
    assert words not in complaints(logs / str(within))
    assert words in complaints(logs / str(past))


def test_the_size_of_a_graph(tmp_path):
    path = write_sparse(tmp_path / "graph.pb", 2**31, crowded.graph_of("a"))
    assert "over 2 GB" in complaints(path)


def test_the_depth_of_calls(tmp_path):
    def chain(depth):
        names = [f"f{level}" for level in range(depth + 1)]
        functions = "".join(
            f'function {{ signature {{ name: "{name}" }} node_def {{ name: "n" op: "{called}" }} }}'
            for name, called in pairwise(names)
        )
        path = tmp_path / f"{depth}.pbtxt"
        path.write_text(f'node {{ name: "n" op: "f0" }} library {{ {functions} }}')
        return path

    assert "graph-cut-short" not in codes(findings_of(chain(48)))
    assert "graph-cut-short" in codes(findings_of(chain(50)))


@pytest.mark.parametrize(
    ("columns", "points", "words"),
    [(1000, 2, ""), (1001, 2, "over 1000 columns"), (1000, 50_001, "over 50000000 cells")],
)
def test_the_size_of_an_embeddings_metadata(logs, columns, points, words):
    write_raw(logs, "e", np.ones((points, 2)), metadata_path="m.tsv")
    header = "\t".join(f"c{column}" for column in range(columns))
    (logs / "m.tsv").write_text(header + "\na" * points)
    found = complaints(logs)
    assert words in found
    assert ("bad-embedding" in found) == bool(words)


@pytest.mark.parametrize(
    ("fields", "name", "mebibytes"),
    [
        ({"metadata_path": "side"}, "side", 256),
        ({"sprite": {"image_path": "side", "single_image_dim": [1, 1]}}, "side", 256),
        ({}, CONFIG, 64),
    ],
)
def test_the_size_of_an_embeddings_files(logs, fields, name, mebibytes):
    write_raw(logs, "e", np.ones((2, 2)), **fields)
    write_sparse(logs / name, mebibytes * MIB + 1)
    assert f"larger than {mebibytes} MiB" in complaints(logs)


def test_the_size_of_an_embeddings_bookmarks(logs, serve):
    write_raw(logs, "e", np.ones((2, 2)), bookmarks_path="side")
    write_sparse(logs / "side", 256 * MIB + 1)
    finding = Embedding(serve(logs, preexec_fn=capped()), "e").finding("bookmarks")
    assert "larger than 256 MiB" in finding["message"]


def test_the_size_of_a_checkpoints_index(tmp_path):
    (tmp_path / CONFIG).write_text('model_checkpoint_path: "c" embeddings { tensor_name: "e" }')
    write_sparse(tmp_path / "c.index", 64 * MIB + 1)
    assert "index is larger than 64 MiB" in complaints(tmp_path)


def test_the_size_of_a_trace_event(tmp_path):
    path = tmp_path / "trace.json"
    long = {**SLICE, "name": "long", "args": {"a": "a" * 64 * MIB}}
    path.write_text(json.dumps([SLICE, long, {**SLICE, "name": "after"}]))
    result = run("profile", path, "--json", preexec_fn=capped())
    assert "damaged-trace" in result.stdout + result.stderr
    assert ('"long"' in result.stdout, '"after"' in result.stdout) == (False, True)


def test_the_scopes_of_an_op_and_the_size_of_its_arguments(tmp_path, serve):
    plane = Plane("/host:CPU")
    plane.line("main", plane.event("s/" * 100 + "op:Mul", 0, 1000))
    plane.line("other", plane.event("wordy", 0, 1000, repeats=50_000, **{"n" * 60_000: 1}))
    write_space(tmp_path, plane)
    opened = Opened(serve(tmp_path, preexec_fn=capped()))
    assert max(row["name"].count("s") for row in opened.ask("/ops", by="scope")["rows"]) == 64
    assert "beyond 16 MiB" in opened.slice("wordy")["arguments"]["…"]


def first_bad(path):
    return run("debug", path, "--first-bad", "--json", preexec_fn=capped())


def test_the_size_of_a_captures_index(tmp_path):
    path = write_sparse(tmp_path / "a.tgcapture", 2**31, MAGIC + struct.pack("<QI", 2**30 + 1, 0))
    assert "limit of 1 GiB" in first_bad(path).stderr


def test_a_deep_stack_keeps_its_innermost_frames(tmp_path):
    capture = Capture()
    capture.op("log", "Log", [NAN], stack=[["a.py", line, "f"] for line in range(1, 5001)])
    result = first_bad(capture.write(tmp_path / "a.tgcapture"))
    stack = parse_json(result.stdout)["first_bad"]["stack"]
    assert [frame["line"] for frame in stack] == list(range(5001 - 4096, 5001))


@pytest.mark.parametrize("inputs", [65_536, 65_537])
def test_the_inputs_of_an_op_in_a_dump(tmp_path, inputs):
    files = V2Files(tmp_path)
    files.execute("Sum", [1] * inputs, 2, [1.0])
    files.execute("Log", [], 3, [NAN])
    result = first_bad(tmp_path)
    assert parse_json(result.stdout)["first_bad"]["op"] == "Log"
    assert ("damaged-dump" in result.stderr) == (inputs > 65_536)


@pytest.mark.parametrize("outputs", [65_536, 65_537])
def test_the_outputs_of_an_op_in_a_dump(tmp_path, outputs):
    files = V2Files(tmp_path)
    files.add("execution", 9, bytes_field(1, "Split") + bytes_field(5, b"\x01" * outputs))
    files.execute("Log", [], 3, [NAN])
    result = first_bad(tmp_path)
    assert parse_json(result.stdout)["first_bad"]["op"] == "Log"
    assert ("damaged-dump" in result.stderr) == (outputs > 65_536)


def test_the_size_of_the_live_channels_files(logs, serve):
    shutil.copytree(ROOT / "tests/data/live-v1", logs, dirs_exist_ok=True)
    channel = logs / "plugins/tensorglass/main"
    os.truncate(channel / "catalog.json", 64 * MIB + 1)
    server = serve(logs, preexec_fn=capped())
    reply = server.request("/api/live/tensors", run=".", worker="main")
    assert (reply.status, b"large" in reply.body) == (422, True), reply.body

    state = channel / "state.json"
    for size, health in [(256 << 10, "finished"), ((256 << 10) + 1, "unreadable")]:
        state.write_bytes(state.read_bytes().ljust(size))
        assert workers(server)[".", "main"]["state"] == health
