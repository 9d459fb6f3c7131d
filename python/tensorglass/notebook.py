"""Background servers, shown in a notebook. Elsewhere their addresses are printed.

A server outlives the kernel that started it, until `stop` or `tensorglass stop` ends it.
"""

from __future__ import annotations

import builtins
import operator
import os
from collections.abc import Sequence

from tensorglass._notebook import frame, servers
from tensorglass._notebook.servers import Server, ServerError
from tensorglass._notebook.words import split_words

__all__ = ["Server", "ServerError", "display", "list", "start", "stop"]

_DEFAULT_HEIGHT = 800


def _check_height(height: int | None) -> int:
    pixels = _DEFAULT_HEIGHT if height is None else operator.index(height)
    if pixels <= 0:
        raise ValueError(f"height must be a positive number of pixels, not {height}.")
    return pixels


def start(
    args_string: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    *,
    height: int | None = None,
) -> Server:
    """Starts a server, or reuses one with the same arguments, and shows it.

    Takes the arguments of `tensorglass serve`: a string, which is split as a shell would split
    it, a list of words, or the path of a log folder. If the server does not start, raises
    `ServerError` with the server's own message.
    """
    pixels = _check_height(height)
    if isinstance(args_string, str):
        words = split_words(args_string)
    elif isinstance(args_string, os.PathLike):
        words = ["--logdir", os.fspath(args_string)]
    else:
        words = [
            os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in args_string
        ]
    server, messages = servers.start_or_reuse(words)
    print(messages, end="")
    frame.show(server, pixels)
    return server


def list() -> builtins.list[Server]:
    """Prints your servers on this machine, and returns them, oldest first."""
    result = servers.run_program("list")
    print(result.stdout + result.stderr, end="")
    return servers.running_servers()


def display(port: int | None = None, height: int | None = None) -> None:
    """Shows the running server with that port, by default the newest, 800 pixels high."""
    pixels = _check_height(height)
    matches = [
        server for server in servers.running_servers() if port is None or server.port == int(port)
    ]
    if not matches:
        where = "" if port is None else f" on port {port}"
        raise ServerError(
            f"No server of yours is running{where}. "
            'Start one with tensorglass.notebook.start("--logdir DIR").'
        )
    frame.show(matches[-1], pixels)


def stop(server: Server | int | None = None, *, all: bool = False) -> None:
    """Stops a server, given as itself or by its pid, by default the only one; or stops all."""
    words = ["--all"] if all else []
    if server is not None:
        words.append(str(server.pid if isinstance(server, Server) else operator.index(server)))
    print(servers.run_program("stop", *words).stderr, end="")
