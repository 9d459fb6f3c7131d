import contextlib
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

pytest.register_assert_rewrite("program", "kernels", "jupyter_lab")

from events import scalars, write_run  # noqa: E402
from jupyter_lab import JupyterLab  # noqa: E402 - must follow the registration
from kernels import Kernel  # noqa: E402
from program import BINARY, PATIENCE_SECONDS, run  # noqa: E402

PRIVATE_FOLDERS = [
    "IPYTHONDIR",
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_DATA_DIR",
    "JUPYTER_RUNTIME_DIR",
    "TMPDIR",
    "XDG_CACHE_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
]

expect.set_options(timeout=2000 * PATIENCE_SECONDS)


@pytest.fixture(autouse=True)
def _private_state(tmp_path_factory, tmp_path, monkeypatch):
    for name in PRIVATE_FOLDERS:
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("state")))
    for name in ("TENSORGLASS_PROXY_URL", "TENSORBOARD_PROXY_URL", "JUPYTERHUB_SERVICE_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TENSORGLASS_BINARY", str(BINARY))
    monkeypatch.setenv("TENSORBOARD_BINARY", str(BINARY))
    monkeypatch.chdir(tmp_path)
    yield
    assert run("stop", "--all").returncode == 0


@pytest.fixture
def event_file(tmp_path):
    """Five points of `x` in the folder `logs`, beside the notebook."""
    return write_run(tmp_path / "logs/run", scalars(range(5)))


@pytest.fixture
def kernel():
    with Kernel() as started:
        started.run("%load_ext tensorglass\nfrom tensorglass import notebook")
        yield started


@pytest.fixture(scope="session")
def browser():
    """Chromium, in which every name under .test is this machine and no other name exists."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    binary = os.environ.get("CHROMIUM_BINARY") or next(found, None)
    assert binary, "No Chromium on PATH. Install the package chromium, or set CHROMIUM_BINARY."
    names = "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    flags = ["--disable-gpu", "--no-proxy-server", f"--host-resolver-rules={names}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=binary, args=flags)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1400, "height": 1100}) as context:
        context.set_default_timeout(2000 * PATIENCE_SECONDS)
        yield context.new_page()


@pytest.fixture
def lab(page, tmp_path):
    """Starts JupyterLab, with the environment as it then is."""
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(JupyterLab(page, tmp_path, **options))
