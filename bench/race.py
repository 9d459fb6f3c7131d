#!/usr/bin/env python3
"""Times TensorBoard-compatible servers on one workload, from launch until every run is loaded.

race.py WORKLOAD LOGDIR 'tensorglass' 'tensorboard --load_fast=true' [--scale S] [--rounds N]

Prints one JSON line a server with the medians. Every launch gets an empty XDG_CACHE_HOME,
unless --warm is given: then an uncounted first launch fills it.
"""

import argparse
import json
import os
import random
import shlex
import signal
import socket
import statistics
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

# runs, tags, steps: the same table as in make_logs.cc
WORKLOADS = {
    "long": (8, 25, 100_000),
    "single": (1, 10, 2_000_000),
    "sweep": (2_000, 20, 200),
    "layers": (2, 20_000, 200),
    "media": (4, 10, 20_000),
}
SPIKE = 1000.0
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(port: int, route: str, **query: str) -> Any:
    """The route's JSON, or an empty list while the server does not have it yet."""
    url = f"http://127.0.0.1:{port}{route}?{urllib.parse.urlencode(query)}"
    try:
        with LOOPBACK.open(url, timeout=120) as reply:
            return json.load(reply)
    except OSError:
        return []


def scalars(port: int, run: int, tag: int) -> Any:
    return get(
        port, "/data/plugin/scalars/scalars", run=f"run{run}", tag=f"group{tag // 5}/metric{tag}"
    )


def peak_megabytes(pid: int) -> float:
    """Peak resident memory of a process and its descendants, added up."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    own = next((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), 0.0)
    children = [
        int(c) for f in Path(f"/proc/{pid}/task").glob("*/children") for c in f.read_text().split()
    ]
    return own + sum(peak_megabytes(child) for child in children)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def fill_page_cache(logdir: str) -> None:
    buffer = bytearray(1 << 20)
    for path in Path(logdir).glob("*/*"):
        with path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass


def private_environment(folder: str) -> dict[str, str]:
    """Keeps what a server writes for itself in the folder."""
    places = dict.fromkeys(("XDG_CACHE_HOME", "XDG_STATE_HOME", "TMPDIR"), folder)
    return {**os.environ, **places, "NO_GCE_CHECK": "true"}


def launch(command: str, args: argparse.Namespace, cache: str) -> dict[str, float]:
    runs, tags, steps = WORKLOADS[args.workload]
    last_step = int(steps * args.scale) - 1
    chance = random.Random()
    waiting = chance.sample(range(runs), min(runs, 16))
    fill_page_cache(args.logdir)
    port = free_port()
    flags = f"--host 127.0.0.1 --port {port} --samples_per_plugin scalars={args.samples}"
    start = time.perf_counter()
    server = subprocess.Popen(
        [*shlex.split(command), "--logdir", args.logdir, *flags.split()],
        env=private_environment(cache),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        while waiting or len(get(port, "/data/runs")) < runs:
            points = scalars(port, waiting[-1], tags - 1) if waiting else []
            if points and points[-1][1] == last_step:
                waiting.pop()
                continue
            elapsed = time.perf_counter() - start
            if server.poll() is not None or elapsed > args.timeout:
                raise SystemExit(f"{command}: {args.workload} not loaded after {elapsed:.0f} s")
            time.sleep(max(0.003, elapsed * 0.02))
        loaded = time.perf_counter() - start
        series = [scalars(port, chance.randrange(runs), chance.randrange(tags)) for _ in range(50)]
        queries = time.perf_counter() - start - loaded
        if not all(points and points[-1][1] == last_step for points in series):
            raise SystemExit(
                f"{command}: listed every run of {args.workload} before it had read them"
            )
        spikes = sum(any(point[2] == SPIKE for point in points) for points in series)
        memory = peak_megabytes(server.pid)
        return {"loaded_s": loaded, "queries_s": queries, "peak_mb": memory, "spikes_of_50": spikes}
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("logdir")
    parser.add_argument("commands", nargs="+")
    parser.add_argument("--scale", type=float, default=1.0, help="as given to make_logs")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--samples", type=int, default=1000, help="points a reply; TensorBoard's default"
    )
    parser.add_argument("--timeout", type=float, default=300)
    parser.add_argument("--warm", action="store_true")
    args = parser.parse_args()

    results: dict[str, list[dict[str, float]]] = {command: [] for command in args.commands}
    for _ in range(args.rounds):
        for command in args.commands:
            with tempfile.TemporaryDirectory() as cache:
                if args.warm:
                    launch(command, args, cache)
                results[command].append(launch(command, args, cache))
    for command, rounds in results.items():
        medians = {key: round(statistics.median(r[key] for r in rounds), 3) for key in rounds[0]}
        print(json.dumps({"workload": args.workload, "server": command, **medians}))


if __name__ == "__main__":
    main()
