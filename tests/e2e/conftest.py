import contextlib

import pytest

pytest.register_assert_rewrite("program", "servers")

from servers import Tensorglass  # noqa: E402 - must follow the registration


@pytest.fixture(autouse=True)
def _private_state(tmp_path_factory, monkeypatch):
    for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "TMPDIR"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("xdg")))


@pytest.fixture
def logs(tmp_path):
    """An empty log folder, with no other test's logs among its siblings."""
    folder = tmp_path / "home/project/logs"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def launch():
    """Starts servers with exactly the given arguments. Each must survive and end cleanly."""
    servers = []
    with contextlib.ExitStack() as stack:

        def start(*arguments, **options):
            servers.append(stack.enter_context(Tensorglass(*arguments, **options)))
            return servers[-1]

        yield start
        assert [server.stop() for server in servers] == [0] * len(servers)


@pytest.fixture
def serve(launch):
    return lambda *arguments, **options: launch(*arguments, "--port", "0", **options)


@pytest.fixture(params=["notified", "polled"])
def follow(request, serve):
    """Serves a folder that is going to change, once with each way of noticing that."""
    # The long interval keeps polling from covering for a notification that was missed.
    flags = {
        "notified": ["--reload_interval", "3600"],
        "polled": ["--poll", "--reload_interval", "0.05"],
    }[request.param]
    return lambda *arguments, **options: serve(*arguments, *flags, **options)
