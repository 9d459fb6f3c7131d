"""A fast viewer for TensorBoard logs that keeps every point.

This package installs the `tensorglass` program. `python -m tensorglass` runs it too.
"""

from importlib.metadata import version

__version__ = version("tensorglass")
