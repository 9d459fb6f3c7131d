"""Shows a server in a notebook's output, or prints its address where there is no notebook."""

from __future__ import annotations

import json
import os
import secrets
import sys
from importlib import resources

from tensorglass._notebook.servers import Server


def _is_in_notebook() -> bool:
    # Only a program that has already imported IPython can be running in it.
    ipython = sys.modules.get("IPython")
    return ipython is not None and getattr(ipython.get_ipython(), "kernel", None) is not None


def _proxy_url(port: int) -> str | None:
    template = os.environ.get("TENSORGLASS_PROXY_URL") or os.environ.get("TENSORBOARD_PROXY_URL")
    return template.replace("%PORT%", str(port)) if template else None


def _frame_html(server: Server, height: int) -> str:
    """The kernel cannot tell how the browser reaches it, so a script finds the address there."""
    settings = {
        "id": f"tensorglass-{secrets.token_hex(8)}",
        "height": height,
        "url": server.url,
        "port": server.port,
        "pathPrefix": server._path_prefix,
        "token": server._token,
        "proxyUrl": _proxy_url(server.port),
        "hubPrefix": os.environ.get("JUPYTERHUB_SERVICE_PREFIX"),
    }
    script = (resources.files("tensorglass._notebook") / "frame.js").read_text(encoding="utf-8")
    # Without a `<`, no text can end the script.
    argument = json.dumps(settings).replace("<", "\\u003c")
    return (
        f'<div id="{settings["id"]}">To show tensorglass here, run this cell again.</div>\n'
        f"<script>(() => {{\n{script}\nshowServer({argument});\n}})();</script>"
    )


def show(server: Server, height: int) -> None:
    text = f"tensorglass shows {server.logdir} at {server.url}"
    if not _is_in_notebook():
        print(text)
        return
    forms = {"text/html": _frame_html(server, height), "text/plain": text}
    sys.modules["IPython"].display.display(forms, raw=True)
