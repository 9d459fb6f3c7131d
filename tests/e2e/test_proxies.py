"""What a server offers to proxies: a path prefix, a token, and routes without POST or streams."""

import json
import os
import stat
from pathlib import Path

import pytest

from events import scalars, write_run
from program import listed_servers, run, wait_for

FOREIGN = {"Host": "hub.example"}


@pytest.fixture(autouse=True)
def _one_run(logs):
    write_run(logs / "run", scalars(range(5)))


def test_a_prefix_moves_every_route_and_is_in_the_ready_line(logs, serve):
    server = serve(logs, "--path_prefix", "/user/zoë b/")
    assert server.path_prefix == "/user/zo%C3%AB%20b"
    assert server.json(f"{server.path_prefix}/data/runs") == ["run"]
    assert server.request(f"{server.path_prefix}/").headers.get_content_type() == "text/html"
    for route in ("/", "/data/runs", "/user/", f"{server.path_prefix}x/"):
        reply = server.request(route)
        assert reply.status == 404
        assert server.path_prefix in reply.body.decode()


def test_a_missing_slash_is_added_by_a_relative_redirect(logs, serve):
    reply = serve(logs, "--path_prefix", "/proxy/6006").request("/proxy/6006?a=b%20c&d")
    assert (reply.status, reply.headers["Location"]) == (307, "./6006/?a=b%20c&d")


@pytest.mark.parametrize("prefix", ["", "/board"])
def test_the_token_admits_a_foreign_host_to_every_route(logs, serve, prefix):
    server = serve(logs, "--path_prefix", prefix)
    base = f"{prefix}/token/{listed_servers()[0]['token']}"
    for route in ("/", "/data/runs", "/api/catalog", "/api/changes"):
        reply = server.request(base + route, FOREIGN)
        assert reply.status == 200
        assert reply.headers["Referrer-Policy"] == "same-origin"
        assert "Set-Cookie" not in reply.headers
        assert "X-Frame-Options" not in reply.headers
        assert "frame-ancestors" not in reply.headers["Content-Security-Policy"]
        assert server.request(prefix + route, FOREIGN).status == 403
    with server.event_stream(base, FOREIGN) as stream:
        assert next(stream)["loading"]["done"]


def test_one_servers_token_is_no_good_for_another(logs, serve):
    _, second = serve(logs), serve(logs)
    reply = second.request(f"/token/{listed_servers()[0]['token']}/", FOREIGN)
    assert reply.status == 403
    assert b"tensorglass list --json" in reply.body


def test_the_refusal_names_a_flag_that_works(logs, serve):
    host = {"Host": "hub.example:8000"}
    assert b"`--allow-host hub.example:8000`" in serve(logs).request("/", host).body
    assert serve(logs, "--allow-host", "hub.example:8000").request("/", host).status == 200


def test_no_other_user_can_learn_the_token(logs, serve):
    server = serve(logs, umask=0)
    token = listed_servers()[0]["token"]
    (info,) = Path(os.environ["TMPDIR"], ".tensorboard-info").iterdir()
    (record,) = Path(os.environ["XDG_STATE_HOME"]).rglob("*.json")
    assert token in record.read_text()
    assert stat.S_IMODE(record.stat().st_mode) == 0o600
    assert stat.S_IMODE(record.parent.stat().st_mode) == 0o700

    command_line = Path(f"/proc/{server.process.pid}/cmdline").read_text()
    replies = [server.request(route).body.decode() for route in ("/", "/api/catalog", "/token/x/")]
    for text in (command_line, info.read_text(), server.stderr(), *replies):
        assert token not in text


def test_a_token_can_be_chosen_but_not_a_weak_one(logs, serve, monkeypatch):
    monkeypatch.setenv("TENSORGLASS_TOKEN", "chosen-by-the-user")
    assert serve(logs).request("/token/chosen-by-the-user/", FOREIGN).status == 200
    monkeypatch.setenv("TENSORGLASS_TOKEN", "1234")
    result = run(logs, "--port", "0")
    assert result.returncode == 1
    assert "TENSORGLASS_TOKEN" in result.stderr


@pytest.mark.parametrize(
    ("url", "host", "status"),
    [
        ("https://hub.example/user/me/proxy/%PORT%/", "hub.example", 200),
        ("http://hub.example:%PORT%", "hub.example:%PORT%", 200),
        ("https://%PORT%.hub.example/", "%PORT%.hub.example", 200),
        ("https://hub.example/proxy/%PORT%/", "other.example", 403),
        ("/proxy/%PORT%/", "hub.example", 403),
    ],
)
def test_the_host_in_tensorboards_proxy_url_is_admitted(logs, serve, url, host, status):
    server = serve(logs, env={**os.environ, "TENSORBOARD_PROXY_URL": url})
    assert server.request("/", {"Host": host.replace("%PORT%", str(server.port))}).status == status


def test_a_chart_can_be_asked_for_with_get(logs, serve):
    server = serve(logs)
    query = json.dumps({"tag": "x", "runs": [server.run_id("run")]})
    reply = server.request("/api/scalars/chart", request=query)
    assert (reply.status, reply.body) == (
        200,
        server.request("/api/scalars/chart", body=query).body,
    )


def test_changes_can_be_polled_for(logs, serve):
    server = serve(logs)
    first = server.json("/api/changes")
    assert first["changed_runs"] == []
    write_run(logs / "later", scalars(range(5)))
    wait_for(lambda: "later" in server.runs(), True)
    changes = server.json("/api/changes", since=first["revision"])
    assert changes["changed_runs"] == [server.run_id("later")]
