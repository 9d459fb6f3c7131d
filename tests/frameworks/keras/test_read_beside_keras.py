"""The engine and the framework share a process, whichever is imported first."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "read_beside.py"


@pytest.mark.parametrize("order", ["engine-first", "framework-first"])
def test_read_gives_what_the_framework_logged(tmp_path, order):
    command = [sys.executable, SCRIPT, "tensorflow", order, tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == 0, result.stderr
