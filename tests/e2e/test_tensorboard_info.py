"""TensorBoard's own launcher, which `%tensorboard` calls, finds our servers."""

import os
import signal
import stat
import tempfile
from pathlib import Path

import pytest
from tensorboard import manager

from program import run, wait_for


@pytest.fixture(autouse=True)
def _same_temporary_folder(_private_state, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", None)


@pytest.mark.parametrize(
    "name",
    ["plain", 'a "b" \\ \t\x01\x7f', "é 雪 😀", os.fsdecode(b"\xff\xc3 \xed\xa0\x80")],
    ids=ascii,
)
def test_the_cache_key_is_tensorboards_to_the_byte(logs, launch, name):
    (logs / name).mkdir()
    arguments = ["--logdir", name, "--port=0", "--window_title", name, "--path_prefix", "/p/"]
    server = launch(*arguments, cwd=logs / name)
    (info,) = manager.get_all()
    assert info.cache_key == manager.cache_key(str(logs / name), arguments, {})
    assert (info.pid, info.port, info.path_prefix) == (server.process.pid, server.port, "/p")


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_file_goes_with_the_server(logs, serve, signal_number):
    server = serve(logs, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    assert len(manager.get_all()) == 1
    assert server.stop(signal_number) == 0
    assert manager.get_all() == []


def test_other_users_can_add_their_files_to_the_folder(logs, serve):
    serve(logs, umask=0o077)
    assert stat.S_IMODE(Path(os.environ["TMPDIR"], ".tensorboard-info").stat().st_mode) == 0o777


def test_a_later_process_with_the_same_pid_keeps_its_file(logs, serve):
    server = serve(logs)
    path = Path(os.environ["TMPDIR"], f".tensorboard-info/pid-{server.process.pid}.info")
    path.write_text('{"start_time": 4000000000}')
    assert run("stop").returncode == 0
    assert path.exists()


def test_a_server_runs_without_the_file(logs, serve):
    Path(os.environ["TMPDIR"], ".tensorboard-info").touch()
    server = serve(logs)
    wait_for(lambda: "TMPDIR" in server.stderr(), True)
    assert server.runs() == []
