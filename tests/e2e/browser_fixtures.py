"""A server and a browser, for the tests in which the page meets a real framework."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from program import PATIENCE_SECONDS
from servers import Tensorglass

__all__ = ["_private_state", "browser", "logs", "page", "serve"]

expect.set_options(timeout=2000 * PATIENCE_SECONDS)


@pytest.fixture(autouse=True)
def _private_state(tmp_path_factory, monkeypatch):
    for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "TMPDIR"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs"


@pytest.fixture
def serve(logs):
    with contextlib.ExitStack() as stack:
        yield lambda port=0: stack.enter_context(Tensorglass("--logdir", logs, "--port", str(port)))


@pytest.fixture(scope="session")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    binary = os.environ.get("CHROMIUM_BINARY") or next(found, None)
    assert binary, "No Chromium on PATH. Install the package chromium, or set CHROMIUM_BINARY."
    # No name resolves, so that the browser reaches nothing but the server.
    names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    flags = ["--disable-gpu", "--no-proxy-server", names]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=binary, args=flags)


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.set_default_timeout(2000 * PATIENCE_SECONDS)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))  # noqa: PLW0108 - no builtins
        yield page
    assert errors == []
