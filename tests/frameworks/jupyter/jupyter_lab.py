"""A real JupyterLab, open in Chromium."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
from playwright.sync_api import expect

from events import append, scalars
from program import PATIENCE_SECONDS, wait_for

TOKEN = "for-this-test"


def expect_live_chart(frame, event_file):
    """The frame draws the five points that were logged, and then one more."""
    card = frame.locator(".card-grid [data-card-tag=x]")
    expect(card).to_have_attribute("data-drawn-points", "5")
    append(event_file, scalars([5]))
    expect(card).to_have_attribute("data-drawn-points", "6")


class JupyterLab:
    def __init__(self, page, folder, host="127.0.0.1", base_url="/", has_proxy=True):
        self.page = page
        self._folder = folder
        self._host = host
        self._base_url = base_url
        settings = {
            "IdentityProvider": {"token": TOKEN},
            "ServerApp": {
                "allow_remote_access": True,
                "allow_root": True,
                "base_url": base_url,
                "ip": "127.0.0.1",
                "jpserver_extensions": {"jupyter_server_proxy": has_proxy, "jupyter_lsp": False},
                "port": 0,
                "root_dir": str(folder),
            },
            "LabApp": {
                "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
                "expose_app_in_browser": True,
                "extension_manager": "readonly",
                "news_url": None,
            },
        }
        config = Path(os.environ["JUPYTER_CONFIG_DIR"], "jupyter_server_config.json")
        config.write_text(json.dumps(settings))

    def __enter__(self):
        self._process = subprocess.Popen([sys.executable, "-m", "jupyterlab", "--no-browser"])
        runtime = Path(os.environ["JUPYTER_RUNTIME_DIR"])
        try:
            # It writes this file after the one that names its port.
            wait_for((runtime / f"jpserver-{self._process.pid}-open.html").exists, True)
        except BaseException:
            self.__exit__()
            raise
        port = json.loads((runtime / f"jpserver-{self._process.pid}.json").read_text())["port"]
        self.url = f"http://{self._host}:{port}{self._base_url}"
        return self

    def __exit__(self, *_):
        self.page.close()
        self._process.terminate()
        # Jupyter can hang if it is stopped while a page connects to a kernel. Kernels end with it.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(10)
        self._process.kill()
        self._process.wait(PATIENCE_SECONDS)

    def run(self, *cells):
        """Opens a notebook of these cells and runs them all."""
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self._folder / "test.ipynb")
        self.page.goto(f"{self.url}lab/tree/test.ipynb?token={TOKEN}")
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        )
        self.command("notebook:run-all-cells")

    def command(self, name):
        self.page.evaluate("async (name) => void (await jupyterapp.commands.execute(name))", name)

    @property
    def iframe(self):
        return self.page.locator(".jp-OutputArea iframe")
