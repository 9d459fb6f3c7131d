"""Which runs are read first. A proxy holds the reading back until the order has been given."""

import contextlib
import os

import numpy as np
import pytest

import curve_client
from events import FILE_NAME, many_scalars, scalar, version
from program import BINARY, wait_for
from servers import Server, Tensorglass
from slow_proxy import HANG

# The first is read in several parts, and none is so small that it would go first anyway.
POINTS = {"a": 300_000, "b": 30_000, "c": 30_000, "d": 30_000}


def put_run(bucket, name, records):
    bucket.put(f"{name}/{FILE_NAME}", version() + records)


@pytest.fixture(scope="module")
def logs(s3):
    bucket = s3.new_bucket()
    for name, count in POINTS.items():
        put_run(bucket, name, many_scalars(np.ones(count)))
    return bucket


def use_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


@contextlib.contextmanager
def held_back(bucket, run_count):
    """A server that has found every run and downloaded none, and a function that lets it.

    An indexed run needs no download, so it may or may not have been read by then.
    """
    command = [BINARY, bucket.url(), "--port", "0", "--reload_interval", "0"]
    with bucket.proxy() as proxy:
        proxy.inject(HANG, when=lambda request: request.is_download)
        environment = {**os.environ, **proxy.environment}
        with Server(command, env=environment, preexec_fn=use_one_core) as server:

            def read_all():
                proxy.heal()
                wait_for(lambda: server.json("/api/changes")["loading"]["done"], True)
                return order_read(server)

            wait_for(lambda: server.json("/api/changes")["loading"]["runs_total"], run_count)
            wait_for(lambda: count_listed(server), run_count)
            yield server, read_all


def count_listed(server):
    catalog = server.json("/api/catalog")
    return len(catalog["runs"]) + len(catalog["unread_runs"])


def unread_ids(server):
    return {run["name"]: run["id"] for run in server.json("/api/catalog")["unread_runs"]}


def order_read(server):
    """A run counts as changed since every revision before the one that published it."""
    ids = curve_client.run_ids(server)
    revisions = range(server.json("/api/changes")["revision"])
    changes = [server.json("/api/changes", since=since)["changed_runs"] for since in revisions]
    return sorted(ids, key=lambda name: sum(ids[name] in changed for changed in changes))


def test_runs_are_listed_before_they_are_read_and_keep_their_ids(logs):
    with held_back(logs, 4) as (server, read_all):
        ids = unread_ids(server)
        assert list(ids) == ["a", "b", "c", "d"]
        assert server.json("/api/catalog")["runs"] == server.runs() == []
        assert read_all() == ["a", "b", "c", "d"]
        assert unread_ids(server) == {}
        assert curve_client.run_ids(server) == ids


def test_selected_runs_go_before_the_rest_of_a_large_file_and_the_narrowest_choice_first(logs):
    with held_back(logs, 4) as (server, read_all):
        ids = unread_ids(server)
        server.json("/api/loading", runs=ids["d"])
        server.json("/api/loading", runs=f"{ids['c']},{ids['d']},999")
        assert server.request("/api/loading", runs="c").status == 400
        assert read_all() == ["d", "c", "a", "b"]


def test_asking_for_a_runs_points_hurries_it_and_the_latest_wish_goes_first(logs):
    with held_back(logs, 4) as (server, read_all):
        reply = curve_client.post(server, "chart", tag="x", runs=[unread_ids(server)["b"]])
        assert reply.status == 200
        assert server.series("c", "x") is None
        assert read_all() == ["c", "b", "a", "d"]


def test_indexed_and_small_runs_go_before_the_others(s3):
    bucket = s3.new_bucket()
    put_run(bucket, "indexed", many_scalars(np.ones(POINTS["a"])))
    with bucket.proxy() as proxy:
        environment = {**os.environ, **proxy.environment}
        with Tensorglass(bucket.url(), "--port", "0", env=environment) as first:
            assert first.stop() == 0
    put_run(bucket, "a", many_scalars(np.ones(POINTS["a"])))
    put_run(bucket, "b", many_scalars(np.ones(POINTS["b"])))
    put_run(bucket, "small", scalar(0, 1.0))
    with held_back(bucket, 4) as (_, read_all):
        assert read_all() == ["indexed", "small", "a", "b"]
