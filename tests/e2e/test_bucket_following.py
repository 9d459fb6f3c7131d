"""What a server asks of an object store, and what it does when the store fails."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from events import FILE_NAME, append, histogram, many_scalars, points, scalars, version
from program import BINARY, CORPUS, ROOT, codes, doctor, export, problems, run, wait_for
from servers import Server
from slow_proxy import DROP, HANG, s3_error

KEY = f"logs/run/{FILE_NAME}"


def log(steps, offset=0.0):
    return version() + scalars(steps, offset)


def environment(place):
    return {**os.environ, **place.environment}


@pytest.fixture
def s3_bucket(s3):
    return s3.new_bucket()


@pytest.fixture
def proxy(request):
    name = "bucket" if "bucket" in request.fixturenames else "s3_bucket"
    with request.getfixturevalue(name).proxy() as proxy:
        yield proxy


@pytest.fixture
def watch(serve, proxy):
    return lambda *roots: serve(*roots, "--reload_interval", "0.02", env=environment(proxy))


def await_polls(server, proxy, count=3):
    """Asks as a script would, which keeps the server listing."""
    wanted = len(proxy.listings()) + count
    wait_for(lambda: server.runs() is not None and len(proxy.listings()) >= wanted, True)


def test_only_new_bytes_are_read_and_an_unchanged_object_costs_nothing(bucket, proxy, watch):
    unfinished = log(range(3001))[:-5]
    bucket.put(KEY, unfinished)
    bucket.put("logs/run/config.json", b'{"lr": 1}')
    server = watch(bucket.url("logs"))
    assert server.points() == points(range(3000))

    proxy.requests.clear()
    await_polls(server, proxy)
    assert all(request.is_listing for request in proxy.requests)
    assert {request.query["prefix"] for request in proxy.listings()} == {"logs/"}

    bucket.put(KEY, log(range(3100)))
    wait_for(server.points, points(range(3100)))
    assert [request.range[1] + 1 for request in proxy.downloads()] == [len(log(range(3100)))]
    assert len(unfinished) - 1000 < proxy.downloads()[0].range[0] < len(unfinished)


def test_objects_come_are_replaced_and_go(bucket, proxy, watch):
    server = watch(bucket.url("logs"))
    assert codes(server.findings()) == ["path-not-found"]
    # The same length, a shorter one and a longer one.
    for steps, offset in [(range(9), 0), (range(9), 100), (range(4), 200), (range(20), 300)]:
        bucket.put(KEY, log(steps, offset))
        wait_for(server.points, points(steps, offset))
    assert server.findings() == []
    bucket.delete(KEY)
    wait_for(server.runs, [])
    assert {request.method for request in proxy.requests} <= {"GET", "HEAD"}


def test_a_large_file_is_read_once_in_ranges_and_not_again_at_a_second_start(
    s3_bucket, proxy, watch
):
    content = version() + many_scalars(np.arange(600_000, dtype=np.float32))
    s3_bucket.put(KEY, content)
    first = watch(s3_bucket.url("logs"))
    line = first.chart()[0].points()
    assert line[-1] == (599_999, 599_999)
    assert 3 <= len(proxy.downloads()) <= 40
    assert len(content) <= sum(request.bytes for request in proxy.downloads()) < 1.5 * len(content)
    first.stop()

    proxy.requests.clear()
    assert watch(s3_bucket.url("logs")).chart()[0].points() == line
    assert sum(request.bytes for request in proxy.downloads()) <= 8192


def test_nothing_is_asked_while_nobody_watches(s3_bucket, proxy, watch, serve):
    s3_bucket.put(KEY, log(range(3)))
    server = watch(s3_bucket.url("logs"))
    # The polls of a second server, which is watched, are the clock.
    with s3_bucket.proxy() as clock:
        other = serve(s3_bucket.url("logs"), "--reload_interval", "0.02", env=environment(clock))

        def requests_in_a_while():
            """The pauses between so many polls add up to more than the longest."""
            before = len(proxy.requests)
            with other.event_stream():
                for _ in range(9):
                    for route in ("/healthz", "/metrics", "/api/storage"):
                        assert server.request(route).status == 200
                    await_polls(other, clock, 1)
            return len(proxy.requests) - before

        wait_for(requests_in_a_while, 0)

    def miscounted():
        usage = server.json("/api/storage")
        return [
            usage["list_requests"] - len(proxy.listings()),
            usage["read_requests"] - len(proxy.downloads()),
            usage["bytes_received"] - sum(request.bytes for request in proxy.requests),
        ]

    wait_for(miscounted, [0, 0, 0])
    s3_bucket.put(KEY, log(range(6)))
    # An open stream alone keeps it listing.
    with server.event_stream():
        wanted = len(proxy.listings()) + 5
        wait_for(lambda: len(proxy.listings()) >= wanted, True)
    wait_for(server.points, points(range(6)))


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (s3_error(403, "AccessDenied"), "permission-denied"),
        (s3_error(403, "InvalidAccessKeyId"), "bad-credentials"),
        (s3_error(404, "NoSuchBucket"), "no-such-bucket"),
        (s3_error(301, "PermanentRedirect"), "wrong-region"),
        (DROP, "storage-outage"),
    ],
    ids=lambda value: value if isinstance(value, str) and value != DROP else "",
)
def test_a_failing_store_is_a_finding_and_what_was_loaded_stays(
    s3_bucket, proxy, watch, fault, code
):
    s3_bucket.put(KEY, log(range(3)))
    server = watch(s3_bucket.url("logs"))
    proxy.inject(fault)
    wait_for(lambda: codes(server.findings()), [code])
    (finding,) = server.findings()
    assert (finding["path"], finding["severity"]) == (s3_bucket.url("logs"), "error")
    assert finding["fix"]
    assert server.chart()[0].points() == points(range(3))

    s3_bucket.put(KEY, log(range(6)))
    proxy.heal()
    wait_for(server.points, points(range(6)))
    wait_for(server.findings, [])


def test_reads_that_fail_are_tried_again_though_nothing_changes(s3_bucket, proxy, watch):
    s3_bucket.put(KEY, log(range(3)))
    server = watch(s3_bucket.url("logs"))
    proxy.deny(when=lambda request: request.is_download)
    s3_bucket.put("logs/steps.json", b'{"traceEvents": [{"ph": "X", "ts": 1, "dur": 1}]}')
    s3_bucket.put(KEY, log(range(6)))
    wait_for(lambda: codes(server.findings()), ["permission-denied"])
    assert server.points() == points(range(3))

    proxy.heal()
    wait_for(server.points, points(range(6)))
    wait_for(server.findings, [])
    wait_for(lambda: server.json("/api/catalog")["has_profiles"], True)


def test_views_that_met_a_failure_do_not_keep_it(s3_bucket, proxy, watch):
    s3_bucket.put_folder(CORPUS / "logs/tf1-tfdbg", "logs/dumps")
    s3_bucket.put_folder(ROOT / "tests/data/traces/jax", "logs/traces")
    proxy.deny(when=lambda request: request.is_download and "tfevents" not in request.path)
    server = watch(s3_bucket.url("logs"))
    dump = server.json("/api/debug/dumps")["dumps"][0]["name"]
    trace = server.json("/api/profiles")["profiles"][0]["traces"][0]["id"]

    def statuses():
        replies = (
            server.request("/api/debug/dump", dump=dump),
            server.request("/api/profile", trace=trace),
        )
        return [reply.status for reply in replies]

    wait_for(statuses, [422, 422])
    proxy.heal()
    wait_for(statuses, [200, 200])
    assert server.json("/api/debug/dump", dump=dump)["findings"] == []


def test_local_logs_are_followed_and_the_server_stops_while_a_store_hangs(
    s3_bucket, proxy, serve, logs
):
    s3_bucket.put(KEY, log(range(3)))
    spec = f"cloud:{s3_bucket.url('logs')},here:{logs}"
    server = serve("--logdir_spec", spec, "--reload_interval", "0.02", env=environment(proxy))
    held = []
    proxy.inject(HANG, when=lambda request: not held.append(request))
    with server.event_stream():
        wait_for(lambda: bool(held), True)
    (logs / FILE_NAME).write_bytes(log(range(5)))
    wait_for(lambda: server.points("here"), points(range(5)))
    assert server.points("cloud/run") == points(range(3))
    assert server.stop() == 0


def test_other_roots_load_while_a_first_listing_hangs(s3_bucket, proxy, logs):
    for key in (KEY, f"quick/{FILE_NAME}"):
        s3_bucket.put(key, log(range(3)))
    (logs / FILE_NAME).write_bytes(log(range(2)))
    proxy.inject(HANG, when=lambda request: request.query.get("prefix") == "logs/")
    spec = f"slow:{s3_bucket.url('logs')},quick:{s3_bucket.url('quick')},here:{logs}"
    command = [BINARY, "--logdir_spec", spec, "--port", "0"]
    with Server(command, env=environment(proxy)) as server:
        wait_for(lambda: server.points("here"), points(range(2)))
        wait_for(lambda: server.points("quick"), points(range(3)))
        append(logs / FILE_NAME, scalars(range(2, 5)))
        wait_for(lambda: server.points("here"), points(range(5)))
        assert not server.json("/api/changes")["loading"]["done"]
        assert server.json("/api/findings")["findings"] == []

        proxy.heal()
        wait_for(lambda: server.json("/api/changes")["loading"]["done"], True)
        assert server.points("slow/run") == points(range(3))
        assert server.json("/api/changes")["loading"]["runs_done"] == 3


def test_histograms_far_apart_are_fetched_together_and_without_what_lies_between(
    s3_bucket, proxy, watch, serve, logs
):
    filler = version() + many_scalars(np.zeros(4000, dtype=np.float32), tag="filler")
    content = b"".join(filler + histogram(step) + histogram(step) for step in range(40))
    s3_bucket.put(KEY, content)
    (logs / "run").mkdir()
    (logs / "run" / FILE_NAME).write_bytes(content)
    # Loaded from the index, so that none of the file's bytes are at hand.
    watch(s3_bucket.url("logs")).stop()
    server = watch(s3_bucket.url("logs"))

    def history(of):
        query = {"runs": of.run_id("run"), "tag": "x", "cells": 4, "superseded": 1}
        reply = of.request("/api/card/histogram_history", **query)
        assert reply.status == 200, reply.body
        return reply.body

    proxy.requests.clear()
    proxy.inject(HANG, when=lambda request: request.is_download)
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(history, server)
        try:
            wait_for(lambda: len(proxy.downloads()) >= 16, True)
        finally:
            proxy.heal()
        # The last values are the shares. Before them are keys, which depend on the path.
        shares = 80 * 4 * 4
        assert asked.result()[-shares:] == history(serve(logs))[-shares:]
    assert b'"flawed":0' in asked.result()
    assert len(proxy.downloads()) <= 40
    assert sum(request.bytes for request in proxy.downloads()) < len(content) / 100


@pytest.mark.parametrize("when", ["is_listing", "is_download"])
def test_commands_fail_with_the_cause(s3_bucket, proxy, tmp_path, when):
    s3_bucket.put(KEY, log(range(3)))
    s3_bucket.put(
        "logs/1.tgcapture", (ROOT / "tests/data/capture-v1/step-2.tgcapture").read_bytes()
    )
    proxy.deny(when=lambda request: getattr(request, when))
    commands = [["export"], ["summary"], ["doctor"], ["graph"], ["profile"]]
    commands += [["debug", "--first-bad"], ["snapshot", "-o", tmp_path / "page.html"]]
    commands += [["--inspect", "--logdir"], *([["live"]] if when == "is_listing" else [])]
    for command in commands:
        result = run(*command, s3_bucket.url("logs"), env=environment(proxy))
        assert result.returncode == 1, command
        assert "denie" in (result.stdout + result.stderr).lower(), (command, result.stderr)


def test_a_missing_bucket_is_an_error(bucket):
    url = f"{bucket.scheme}://absent/logs"
    assert codes(doctor(url, env=environment(bucket))) == ["no-such-bucket"]


@pytest.mark.parametrize(("steps", "offset", "status"), [(9, 0, 0), (3, 100, 1)])
def test_an_object_may_grow_between_listing_and_reading_but_not_be_replaced(
    bucket, proxy, steps, offset, status
):
    bucket.put(KEY, log(range(3)))
    changes = [log(range(steps), offset)]

    def change_first(request):
        if request.is_download and changes:
            bucket.put(KEY, changes.pop())
        return False

    proxy.inject(DROP, when=change_first)
    result = run("export", bucket.url("logs"), env=environment(proxy))
    assert result.returncode == status, result.stderr
    assert len(result.stdout.splitlines()) == (0 if status else 1 + 3)
    assert ("replaced while" in result.stderr) == bool(status)


def test_a_url_names_a_whole_folder_or_one_file(gcs):
    bucket = gcs.new_bucket()
    for key in ("logs/a", "logs-old/b", "logs//c d+%20é"):
        bucket.put(f"{key}/{FILE_NAME}", log(range(1)))
    for marker in ("logs", "logs/", "logs/a/", "logs/empty/", "logs/a_$folder$", "logs/a"):
        bucket.put(marker, b"")

    def runs(*keys):
        rows = export(*map(bucket.url, keys), env=environment(bucket))
        return [row["run"] for row in rows]

    assert runs("logs") == runs("logs/") == ["a", "c d+%20é"]
    assert runs("") == ["logs-old/b", "logs/a", "logs/c d+%20é"]
    assert runs("logs/a", "logs-old") == ["a", "logs-old/b"]
    assert runs(f"logs-old/b/{FILE_NAME}") == ["."]
    assert problems(doctor(bucket.url("logs"), env=environment(bucket))) == []
    assert codes(doctor(bucket.url("log"), env=environment(bucket))) == ["path-not-found"]
    assert codes(doctor(bucket.url("logs/empty"), env=environment(bucket))) == ["no-event-files"]


def test_the_same_path_in_two_stores_gives_two_runs(s3, gcs):
    buckets = [store.new_bucket("twin") for store in (s3, gcs)]
    for bucket in buckets:
        bucket.put(KEY, log(range(1)))
    both = {**environment(buckets[0]), "STORAGE_EMULATOR_HOST": buckets[1].endpoint}
    rows = export(*(bucket.url("logs") for bucket in buckets), env=both)
    assert [row["run"] for row in rows] == ["gs://twin/logs/run", "s3://twin/logs/run"]


def test_a_projector_config_reaches_nothing_outside_the_url(s3_bucket, proxy, watch):
    s3_bucket.put("secret.tsv", b"1\t2\n")
    s3_bucket.put("logs/shared/points.tsv", b"3\t4\n")
    paths = ["../../secret.tsv", s3_bucket.url("secret.tsv"), "/etc/passwd"]
    paths += ["../shared/points.tsv", s3_bucket.url("logs/shared/points.tsv")]
    config = "".join(
        f'embeddings {{ tensor_name: "{name}" tensor_path: "{path}" }}\n'
        for name, path in enumerate(paths)
    )
    s3_bucket.put("logs/run/projector_config.pbtxt", config.encode())
    server = watch(s3_bucket.url("logs"))
    route = "/data/plugin/projector/tensor"
    statuses = [server.request(route, run="run", name=name).status for name in range(len(paths))]
    assert statuses == [400, 400, 400, 200, 200]
    assert not [request for request in proxy.requests if "secret" in request.target]


def test_live_tensors_need_a_shared_file_system(s3_bucket):
    s3_bucket.put_folder(ROOT / "tests/data/live-v1", "logs")
    result = run("live", s3_bucket.url("logs"), env=environment(s3_bucket))
    assert result.returncode == 0
    assert "main" in result.stdout
    assert "need a file system that trainer and viewer share" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["export", "hdfs://host/logs"], "only s3:// and gs://"),
        (["export", "s3:///logs"], "names no bucket"),
        (["export", "s3://a/logs,s3://b/logs"], "--logdir_spec"),
        (["export", ".", "-o", "s3://a/out"], "local folder"),
        (["demo", "--logdir", "s3://a/demo"], "local folder"),
    ],
)
def test_a_url_that_cannot_be_used_is_explained(logs, arguments, message):
    result = run(*arguments, cwd=logs)
    assert result.returncode == 1
    assert message in result.stderr
    assert list(logs.iterdir()) == []
