"""`tensorglass debug --first-bad` on a Debugger V2 dump, beside TensorFlow's DebugDataReader."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench.dump_logs import FAULT, OPS, name_of, write_dump
from bench.report import Row, duration
from bench.settings import BINARY, OUTPUT, ROOT, Settings

TRACED_OPS = 1_000_000
TARGET_SECONDS = 1
# TensorFlow's reader is given one part in so many of the steps, and its time is scaled up.
THEIR_PARTS = 10
# The clock starts after the imports. This is the monitor behind TensorBoard's alerts.
THEIR_SCRIPT = """
import sys, time
from tensorflow.python.debug.lib import debug_events_monitors, debug_events_reader
start = time.perf_counter()
reader = debug_events_reader.DebugDataReader(sys.argv[1])
monitor = debug_events_monitors.InfNanMonitor(reader)
reader.update()
alert = min(monitor.alerts(), key=lambda alert: alert.wall_time)
seconds = time.perf_counter() - start
traces = reader.graph_execution_traces(digest=True)
print(seconds, traces[alert.graph_execution_trace_index].op_name)
"""


def measure(settings: Settings) -> Iterator[Row]:
    subprocess.run([ROOT / "scripts/install-frameworks.sh", "keras"], check=True)
    steps = TRACED_OPS // OPS
    OUTPUT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=OUTPUT) as folder:
        dump = Path(folder, "dump")
        write_dump(dump, steps)
        megabytes = sum(path.stat().st_size for path in dump.iterdir()) / 1e6
        ours = statistics.median(time_ours(dump, steps) for _ in range(settings.rounds))
        write_dump(Path(folder, "part"), steps // THEIR_PARTS)
        theirs = time_theirs(Path(folder, "part")) * THEIR_PARTS
    yield Row(
        f"First bad tensor of a Debugger V2 dump of {TRACED_OPS:,} traced ops ({megabytes:.0f} MB)",
        ours=duration(ours),
        theirs=f"{duration(theirs)} (`DebugDataReader`, scaled from 1/{THEIR_PARTS} of it)",
        ratio=theirs / ours,
        target=f"under {TARGET_SECONDS} s",
        met=ours < TARGET_SECONDS,
    )


def time_ours(dump: Path, steps: int) -> float:
    command = [BINARY, "debug", str(dump), "--first-bad", "--json"]
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    found = json.loads(result.stdout)["first_bad"] if result.stdout else None
    if not found or (found["node"], found["step"]) != (name_of(FAULT), steps - 1):
        raise RuntimeError(f"The planted fault was not found: {found} {result.stderr}")
    return seconds


def time_theirs(dump: Path) -> float:
    command = [str(ROOT / "build/frameworks/keras/bin/python"), "-c", THEIR_SCRIPT, str(dump)]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds, node = result.stdout.split()
    if node != name_of(FAULT):
        raise RuntimeError(f"TensorFlow blames {node}")
    return float(seconds)
