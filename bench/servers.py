"""Starts either server and waits until it has loaded, for measurements that begin there."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bench import race
from bench.settings import LOGS

TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/"

    def wait_until(self, condition: Callable[[], object], interval: float = 0.1) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"{self.process.args!r} ended, or never gave what was awaited")
            time.sleep(interval)


@contextmanager
def serving(command: list[str], logdir: Path) -> Iterator[Server]:
    port = race.free_port()
    with tempfile.TemporaryDirectory() as cache:
        process = subprocess.Popen(
            [*command, "--logdir", str(logdir), "--host", "127.0.0.1", "--port", str(port)],
            env=race.private_environment(cache),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield Server(process, port)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            process.wait()


def wait_until_loaded(server: Server, workload: str) -> None:
    runs, tags, steps = race.WORKLOADS[workload]

    def sampled_runs_are_complete() -> bool:
        sample = range(0, runs, max(runs // 16, 1))
        series = (race.scalars(server.port, run, tags - 1) for run in sample)
        return all(points and points[-1][1] == steps - 1 for points in series)

    server.wait_until(lambda: len(race.get(server.port, "/data/runs")) >= runs)
    server.wait_until(sampled_runs_are_complete)


@contextmanager
def loaded(command: list[str], workload: str) -> Iterator[Server]:
    # This is TensorBoard's default. It bounds the replies awaited here, and not our page's.
    sampling = ["--samples_per_plugin", "scalars=1000"]
    with serving([*command, *sampling], LOGS / workload) as server:
        wait_until_loaded(server, workload)
        yield server
