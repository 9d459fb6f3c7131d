"""Runs the `tensorglass` program that was installed with this package, whatever PATH holds."""

import os
import sys
from importlib.metadata import files
from pathlib import Path


def find_program() -> Path:
    # The installer's record is right for every layout: a virtual environment, --user, --prefix.
    for file in files("tensorglass") or []:
        path = Path(str(file.locate()))
        if path.name == "tensorglass" and path.is_file():
            return path
    raise SystemExit("tensorglass: the program is missing from this installation; reinstall it")


if __name__ == "__main__":
    program = find_program()
    os.execv(program, [str(program), *sys.argv[1:]])
