"""Runs the `tensorglass` program that was installed with this package."""

import os
import sys

from tensorglass._program import find_program

if __name__ == "__main__":
    try:
        program = find_program()
        os.execv(program, [str(program), *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"tensorglass: {error}")
