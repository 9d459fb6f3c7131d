"""The limits of docs/limits.md, tried with the program under a cap on memory and processor time."""

import json
import os
import signal
import struct
from urllib.parse import quote

import numpy as np
import pytest

import boastful_files as boastful
import captures
from caps import OUT_OF_MEMORY, capped
from curve_client import chart, run_ids
from events import (
    FILE_NAME,
    histogram,
    many_scalars,
    record,
    record_header,
    scalar,
    scalars,
    write_run,
)
from hparam_events import trial
from program import codes, parse_json, run, wait_for
from projector_client import Embedding, declare
from servers import Tensorglass
from tensor_events import logged, text
from tfdbg_dumps import V1Run

LONG_RUNS = 64
LONG_POINTS = 4 * 8192
WIDE_TAGS = 1000
SLICE = b'{"ph":"X","ts":1,"dur":1,"name":"a","pid":1,"tid":1}'
TRACE_START = b'{"traceEvents":[' + SLICE + b","


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def nested(depth):
    return "[" * depth + "]" * depth


def output_of(*arguments, status, **options):
    result = run(*arguments, preexec_fn=capped(), **options)
    output = result.stdout + result.stderr
    assert result.returncode == status, output
    assert not OUT_OF_MEMORY.search(output), output
    return output


def write_sparse(path, start, size):
    os.truncate(put(path, start), size)


def test_the_cap_on_memory_bites_and_costs_only_that_file(logs):
    memory = 256 << 20
    write_run(logs / "run", scalars([0]))
    write_sparse(logs / "large" / FILE_NAME, record_header(memory), memory + 16)
    result = run("export", logs, preexec_fn=capped(memory=memory))
    assert OUT_OF_MEMORY.search(result.stderr), result.stderr
    assert "run,x,0," in result.stdout


def test_the_cap_on_time_bites(logs):
    write_sparse(logs / FILE_NAME, b"?", 1 << 40)
    assert run("doctor", logs, preexec_fn=capped(seconds=1)).returncode == -signal.SIGKILL


@pytest.fixture(scope="module")
def boasts(tmp_path_factory):
    logs = tmp_path_factory.mktemp("boasts") / "logs"
    write_run(logs / "shapes", scalars([0]), boastful.huge_summaries(), boastful.huge_media())
    write_run(
        logs / "lengths", scalars([0]), record(boastful.endless_field(5)), boastful.endless_record()
    )
    write_run(logs / "hparams", scalars([0]), boastful.nested_hparam(33))
    write_run(logs / "fewer-hparams", scalars([0]), boastful.nested_hparam(31))
    write_run(logs / "keras", boastful.keras_model(nested(201)))
    write_run(logs / "calls", boastful.doubling_calls(40))
    put(
        logs / "text/graph.pbtxt", b'node { name: "a" op: "b" ' + b"attr { value { func { " * 20_000
    )

    deep = SLICE[:-1] + b',"args":' + nested(100_000).encode() + b"},"
    put(logs / "deep/a.pt.trace.json", TRACE_START + deep + SLICE + b"]}")
    put(logs / "packed/bomb.pt.trace.json.gz", boastful.gzip_bomb(TRACE_START, b" ", 2000))
    put(logs / "plane/h.xplane.pb", boastful.endless_field(1))

    put(logs / "section/a.tgcapture", captures.MAGIC + struct.pack("<QI", 2**60, 0))
    capture = captures.Capture()
    capture.op("a", "A", [np.nan])
    (tensor,) = capture.index["ops"][0]["outputs"]
    tensor["shape"], tensor["value"]["size"] = [2**30], 2**33
    capture.write(logs / "value/a.tgcapture")
    V1Run(logs / "tfdbg").proto("a", 1, boastful.padded_tensor(boastful.FLOAT, [2**30]))

    put(logs / "points/e.bytes", bytes(16))
    for name, shape in {
        "many": [2**24 + 1, 1],
        "wide": [1, 2**18 + 1],
        "large": [2**24, 2**18],
    }.items():
        declare(logs / "points", name, tensor_path="e.bytes", tensor_shape=shape)
    return logs


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("doctor shapes", 0, '9 of the 9 values of "numbers" cannot be shown'),
        ("doctor lengths", 0, "bad-event"),
        ("doctor hparams", 0, "hyperparameters was left out"),
        ("doctor fewer-hparams", 0, "no problem found"),
        ("doctor calls", 0, "graph-cut-short"),
        ("doctor points", 0, "more than 16777216 points"),
        ("doctor points", 0, "262144 dimensions"),
        ("doctor points", 0, "--memory-limit of 256M"),
        ("export shapes --kind all -o ../exported", 0, '"text" at step 0 was left out'),
        ("snapshot shapes --media . -o ../snapshot.html", 0, "of media could not be read"),
        ("graph keras", 1, "nested"),
        ("graph text/graph.pbtxt", 1, "limit of 100"),
        ("profile deep", 0, "Read 2 events"),
        ("profile packed", 1, "gunzip"),
        ("profile plane", 1, "cut off"),
        ("debug section --first-bad", 1, "cut off"),
        ("debug value --first-bad", 0, "lacks the values of 1 tensor"),
        (f"summary shapes --where {'(' * 51}1{')' * 51}", 2, "nested more than 50 deep"),
        (f"export shapes --group-by {'(s?)' * 101}", 2, "at most 100 groups"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_commands_refuse_what_boasts(boasts, command, status, words):
    assert words in output_of(*command.split(), status=status, cwd=boasts)


def test_a_packed_trace_of_endless_slices_is_refused(logs):
    put(logs / "a.pt.trace.json.gz", boastful.gzip_bomb(TRACE_START, SLICE + b",", 2000))
    # Whichever comes first: the limit on unpacking, the memory limit, or the cap.
    assert "cannot be opened" in output_of("profile", logs, status=1)


@pytest.fixture(scope="module")
def server(boasts, tmp_path_factory):
    """Its last duty is to end cleanly, which shows that no request took it past a cap."""
    logs = tmp_path_factory.mktemp("served") / "logs"
    padded = [
        logged("padded", boastful.padded_tensor(boastful.FLOAT, shape), step, "numbers")
        for step, shape in enumerate([[1] * 32, [2**20 + 1], [2**20 + 2]])
    ]
    write_run(
        logs / "run",
        scalars(range(3)),
        histogram(0, "h"),
        text("t", "words"),
        trial({"a": "b"}),
        *padded,
    )
    bits = np.random.default_rng(1).integers(2**60, size=WIDE_TAGS).tolist()
    write_run(logs / "wide", *(scalar(0, 0, f"{number:060b}") for number in bits))
    long = write_run(logs / "long0", many_scalars(np.resize([1, 0, 3, 2], LONG_POINTS), "long"))
    for number in range(1, LONG_RUNS):
        (logs / f"long{number}").mkdir()
        os.link(long, logs / f"long{number}" / FILE_NAME)
    (logs / "boasts").symlink_to(boasts)
    names = ("XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "TMPDIR")
    environment = os.environ | {name: str(tmp_path_factory.mktemp("xdg")) for name in names}
    with Tensorglass(logs, "--port", "0", env=environment, preexec_fn=capped(60)) as started:
        yield started
        assert started.stop() == 0


def post(server, route, body, content_type="application/json"):
    body = body if isinstance(body, str) else json.dumps(body)
    return server.request(route, {"Content-Type": content_type}, body)


def post_form(server, route, body):
    return post(server, route, body, "application/x-www-form-urlencoded")


def assert_refused(server, reply, status, words):
    assert (reply.status, words in reply.body.decode()) == (status, True), reply.body[:500]
    assert server.points() == [(0, 0), (1, 1), (2, 2)]


def assert_answered(reply):
    assert reply.status == 200, reply.body[:500]


def keys_of(server, run_id, kind, tag):
    return server.json("/api/card/steps", kind=kind, tag=tag, runs=run_id)["runs"][0]["keys"]


@pytest.mark.parametrize(
    ("kind", "tag", "routes"),
    [
        ("images", "images", ["images", "image"]),
        ("audio", "audio", ["clips", "clip"]),
        ("text", "text", ["text", "text/file"]),
        ("tensors", "numbers", ["tensor", "tensor/npy"]),
        ("tensors", "strings", ["tensor", "tensor/npy", "tensor/image"]),
        ("mesh", "mesh", ["mesh"]),
        ("histograms", "histograms", ["histograms"]),
        ("pr_curves", "pr_curves", ["pr_curves"]),
    ],
)
def test_a_card_reports_a_huge_shape(server, kind, tag, routes):
    run_id = server.run_id("boasts/shapes")
    keys = keys_of(server, run_id, kind, tag)
    assert len(keys) == len(boastful.SHAPES)
    for route in routes:
        for key in keys:
            place = {"run": run_id, "key": key, "values": f"{run_id}:{key}"}
            reply = server.request(f"/api/card/{route}", tag=tag, **place)
            assert b"bad-summary" in reply.body, (route, reply.body)


@pytest.mark.parametrize("plugin", ["histograms", "images", "audio", "text"])
def test_tensorboards_routes_leave_out_a_huge_shape(server, plugin):
    assert server.json(f"/data/plugin/{plugin}/{plugin}", run="boasts/shapes", tag=plugin) == []


def test_tensors_just_within_the_limits_are_shown(server):
    run_id = server.run_id("run")
    keys = keys_of(server, run_id, "tensors", "padded")
    replies = [
        server.request("/api/card/tensor", run=run_id, tag="padded", key=key) for key in keys
    ]
    assert [reply.status for reply in replies] == [200, 200, 422]


def test_the_size_of_a_reply_of_curves(logs, serve):
    curve = boastful.padded_tensor(boastful.FLOAT, [6, 2700])
    write_run(logs, *(logged("pr", curve, step, "pr_curves") for step in range(5000)))
    server = serve(logs, "--memory-limit", "4G")
    values = [f"0:{key}" for key in keys_of(server, 0, "pr_curves", "pr")]
    refusal = server.request("/api/card/pr_curves", tag="pr", values=",".join(values))
    assert (refusal.status, b"over 256 MiB" in refusal.body) == (400, True)
    assert_answered(server.request("/api/card/pr_curves", tag="pr", values=",".join(values[:10])))


def test_media_are_passed_on_without_being_unpacked(server):
    run_id = server.run_id("boasts/shapes")
    (key,) = keys_of(server, run_id, "images", "pictures")
    for sample, picture in enumerate(boastful.PICTURES):
        reply = server.request(
            "/api/card/image", run=run_id, tag="pictures", key=key, sample=sample
        )
        assert reply.body == picture
    (key,) = keys_of(server, run_id, "audio", "sound")
    assert (
        b'"frames":2,' in server.request("/api/card/clips", run=run_id, tag="sound", key=key).body
    )


def test_the_server_reports_other_files_that_boast(server):
    wait_for(lambda: {"graph-cut-short", "bad-graph"} - set(codes(server.findings())), set())
    for name in ("many", "wide", "large"):
        assert Embedding(server, name, "boasts/points").finding()["fix"]
    for dump, words in {
        "boasts/value/a.tgcapture": "cut off",
        "boasts/tfdbg": "1073741824",
    }.items():
        assert_refused(server, server.request("/api/debug/npy", dump=dump, id=0), 422, words)


def test_the_server_refuses_to_unpack_gigabytes(server):
    traces = [
        trace for each in server.json("/api/profiles")["profiles"] for trace in each["traces"]
    ]
    (bomb,) = [trace["id"] for trace in traces if "bomb" in trace["id"]]
    wait_for(lambda: server.request("/api/profile", trace=bomb).status, 422)
    assert_refused(server, server.request("/api/profile", trace=bomb), 422, "gunzip")


JSON_HEADER = {"Content-Type": "application/json"}
JSON_ROUTES = {
    "/api/scalars/chart": 1_000_000,
    "/api/scalars/table": 1_000_000,
    "/api/runs/table": 1_000_000,
    "/api/attention": 1_000_000,
    "/api/snapshot": 1_000_000,
    "/api/workspace/import": 1_000_000,
    "/api/workspace/edit-runs": 1_000_000,
    "/data/plugin/hparams/session_groups": 1_000_000,
    "/api/live/frame": 20_000,
    "/api/debug/control": 20_000,
    "/api/profile/record": 20_000,
}


@pytest.mark.parametrize(("route", "most"), JSON_ROUTES.items())
def test_json_is_measured_before_it_is_parsed(server, route, most):
    assert_refused(server, post(server, route, "[" * (8 << 20)), 400, "at most 16 deep")
    assert_refused(
        server, server.request(route, JSON_HEADER, request=nested(17)), 400, "at most 16 deep"
    )
    assert_refused(server, post(server, route, f"[{'0,' * most}0]"), 413, f"at most {most} values")


def test_json_just_within_the_limits_is_read(server):
    runs = f'"runs":[{server.run_id("run")}]'
    brackets = json.dumps('"' + "[," * 50)
    assert_answered(post(server, "/api/runs/filter", f'{{"a":{nested(15)},"b":{brackets}}}'))
    assert_answered(post(server, "/api/snapshot", f'{{{runs},"a":[{"{}," * 499_998}0]}}'))


def test_the_size_of_a_request(server):
    route = "/data/plugin/scalars/scalars_multirun"
    form = "tag=x&runs=run&pad="
    assert_answered(post_form(server, route, form.ljust(8 << 20, "a")))
    assert_refused(server, post_form(server, route, form.ljust((8 << 20) + 1, "a")), 413, "8 MiB")
    assert_answered(server.request("/data/runs", pad="a" * 1_040_000))
    assert_refused(server, server.request("/data/runs", pad="a" * (1 << 20)), 431, "1 MiB")
    assert_refused(server, server.request("/data/runs", {"Cookie": "a" * 65_536}), 431, "64 KiB")

    assert_answered(post_form(server, route, "tag=x" + "&runs=run" * 99_999))
    for reply in (post_form(server, route, "&" * (8 << 20)), server.request("/?" + "&" * 100_000)):
        assert_refused(server, reply, 413, "at most 100000 parameters")


def test_what_is_asked_for_many_times_is_sent_once(server):
    run_id = server.run_id("run")
    (key,) = keys_of(server, run_id, "histograms", "h")
    for route, part in {
        "/api/card/steps?kind=histograms&tag=h&runs=": f"{run_id},",
        "/api/card/histogram_history?tag=h&cells=2048&runs=": f"{run_id},",
        "/api/card/histograms?tag=h&values=": f"{run_id}:{key},",
        "/api/scalars/csv?": "tag=x&",
    }.items():
        once = server.request(route + part)
        assert_answered(once)
        assert server.request(route + part * 40_000).body == once.body


def test_the_rows_of_a_chart(server):
    ids = [number for name, number in run_ids(server).items() if name.startswith("long")]
    ask = {"tag": "long", "runs": ids, "buckets": 8192}
    assert_refused(server, post(server, "/api/scalars/chart", ask), 400, "at most 1342177 rows")
    assert_answered(post(server, "/api/scalars/chart", ask | {"runs": ids[:40]}))

    computed = chart(server, expression='2 * "long"', runs=ids, buckets=8192)
    assert len(computed.lines) + len(computed.left_out) == LONG_RUNS
    (reason,) = set(computed.left_out.values())
    assert "at most 1342177 rows" in reason


def group_by(*hparams):
    return {"group": {"by": "hparam", "hparams": hparams}}


def columns(count, **fields):
    return {"colParams": [{"hparam": "a", **fields}] * count}


CHART = "/api/scalars/chart"
GROUPS = "/data/plugin/hparams/session_groups"
# A route, a body for a given size, and the largest size.
BODY_LIMITS = {
    "buckets": (CHART, lambda size: {"tag": "x", "runs": [], "buckets": size}, 8192),
    "expression": (CHART, lambda size: {"expression": '"x"'.ljust(size), "runs": []}, 20_000),
    "pattern": ("/api/scalars/tags", lambda size: {"pattern": "z" * size}, 100_000),
    "optional parts": (
        "/api/scalars/tags",
        lambda size: {"pattern": "z{0,1000}" * 4 + "z?" * (size - 4000)},
        5000,
    ),
    "classes": ("/api/scalars/tags", lambda size: {"pattern": r"\p{Greek}" * size}, 500),
    "captures": (
        "/api/scalars/groups",
        lambda size: {"group": {"by": "regex", "pattern": "(r?)" * size}},
        100,
    ),
    "hparams": ("/api/scalars/groups", lambda size: group_by(*["a"] * size), 1000),
    "their bytes": ("/api/scalars/groups", lambda size: group_by("a" * size), 20_000),
    "heat map": (
        "/api/scalars/heatmap",
        lambda size: {"pattern": "x", "run": 0, "limit": size},
        20_000,
    ),
    "table": (
        "/api/scalars/table",
        lambda size: {"series": [{"tag": "x"}] * size, "runs": []},
        1000,
    ),
    "metrics": ("/api/runs/table", lambda size: {"metrics": ["x"] * size}, 256),
    "trend": ("/api/runs/table", lambda size: {"metrics": ["x"], "trend": size}, 256),
    "columns": (GROUPS, columns, 50_000),
    "sorted columns": (GROUPS, lambda size: columns(size, order="ORDER_ASC"), 100),
    "choices": (GROUPS, lambda size: columns(1, filterDiscrete=[0] * size), 100_000),
    "filter": (GROUPS, lambda size: columns(1, filterRegexp="z" * size), 100_000),
}


@pytest.mark.parametrize(("route", "body_of", "most"), BODY_LIMITS.values(), ids=BODY_LIMITS)
def test_a_limit_in_a_body(server, route, body_of, most):
    assert_answered(post(server, route, body_of(most)))
    assert_refused(server, post(server, route, body_of(most + 1)), 400, str(most))


@pytest.mark.parametrize(
    ("within", "past", "words"),
    [
        ("+".join(["x"] * 128), "+".join(["x"] * 129), "at most 256 parts"),
        ("+".join(["cumsum(x)"] * 16), "+".join(["cumsum(x)"] * 17), "at most 16 running"),
    ],
    ids=["parts", "running functions"],
)
def test_the_size_of_a_charts_expression(server, within, past, words):
    assert_answered(post(server, CHART, {"expression": within, "runs": []}))
    assert_refused(server, post(server, CHART, {"expression": past, "runs": []}), 400, words)


def test_limits_in_an_address(server):
    run_id = server.run_id("run")
    for route, name, most, spell in [
        (f"/api/card/histogram_history?tag=h&runs={run_id}", "slices", 4096, str),
        (f"/api/card/histogram_history?tag=h&runs={run_id}", "cells", 2048, str),
        (f"/api/card/text/search?tag=t&run={run_id}", "text", 10_000, lambda size: "a" * size),
    ]:
        assert_answered(server.request(f"{route}&{name}={spell(most)}"))
        assert_refused(server, server.request(f"{route}&{name}={spell(most + 1)}"), 400, str(most))


def test_products_of_parameters(server):
    ids = list(run_ids(server).values())
    table = {"series": [{"pattern": "^[01]"}] * 100}
    assert_refused(server, post(server, "/api/scalars/table", table), 400, "at most 5000000")
    table["series"].append({"tag": "x"})
    assert_refused(server, post(server, "/api/scalars/table", table), 400, "at most 100000 series")

    requests = "requests=" + quote(json.dumps([{}] * 100_000))
    reply = post_form(server, "/data/plugin/timeseries/timeSeries", requests)
    assert_refused(server, reply, 400, "at most 5000000")

    trends = {"runs": ids * 3, "metrics": ["x"] * 256, "trend": 256}
    assert_refused(server, post(server, "/api/runs/table", trends), 400, "at most 10000000")

    tags = server.json("/api/catalog")["tags"]
    order = {"runs": ids, "tags": tags, "tag_requests": [{"pad": "a" * 1_000_000}]}
    assert_refused(server, post(server, "/api/snapshot", order), 400, "at most 64 MiB")

    echo = {"tag": "a" * 20_001, "runs": ids, "axis": "active"}
    assert_refused(server, post(server, CHART, echo), 404, "no run has that `tag`")


def test_regular_expressions_have_a_time_limit(server):
    # It keeps 1,000 states alive through each random tag. Unchecked, this takes many minutes.
    slow = {"pattern": "(?:[01]?){1000}1[01]{30}z"}
    reply = post(server, "/api/scalars/table", {"series": [slow] * 1000})
    assert_refused(server, reply, 400, "at most 3 seconds")
    assert parse_json(reply.body)["error"]["field"] == "pattern"
    assert_answered(post(server, "/api/scalars/tags", {"pattern": "x"}))
