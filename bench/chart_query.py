"""The time of one chart request over two million points, from sending it to the last byte."""

import gzip
import http.client
import itertools
import json
import random
import statistics
import struct
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from bench import race
from bench.report import Row, duration
from bench.servers import loaded
from bench.settings import TENSORBOARD, TENSORGLASS, Settings

_, TAGS, POINTS = race.WORKLOADS["single"]
AXES = ("step", "relative", "wall")
# The share of the series in view: from all of it down to four points.
ZOOMS = [2.0**-level for level in range(20)]
BUCKETS = 1000
QUERIES_A_ROUND = 3
# Smoothing weights, and the time that each must stay under.
LIMITS = {0.0: 0.010, 0.6: 0.030, 0.999: 0.030}


class ChartClient:
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port)
        self._run = race.get(port, "/api/catalog")["runs"][0]["id"]
        # Each query has another tag and window than the last, so none is a repeat.
        self._tags = itertools.cycle(f"group{tag // 5}/metric{tag}" for tag in range(TAGS))
        self._chance = random.Random(0)
        self._extents = {axis: self._query(axis=axis)[1]["extent"] for axis in AXES}

    def close(self) -> None:
        self._connection.close()

    def time_query(self, axis: str, zoom: float, smoothing: float) -> float:
        low, high = self._extents[axis]
        width = (high - low) * zoom
        left = low + self._chance.random() * (high - low - width)
        window = {"from": left, "to": left + width}
        return self._query(axis=axis, smoothing=smoothing, **window)[0]

    def _query(self, **options: object) -> tuple[float, Any]:
        query = {"tag": next(self._tags), "runs": [self._run], "buckets": BUCKETS, **options}
        # As a browser asks.
        headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}
        start = time.perf_counter()
        self._connection.request("POST", "/api/scalars/chart", json.dumps(query), headers)
        response = self._connection.getresponse()
        body = response.read()
        seconds = time.perf_counter() - start

        if response.status != 200:
            raise SystemExit(f"{query} failed: {body!r}")
        if response.getheader("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        header = json.loads(body[4 : 4 + struct.unpack_from("<I", body)[0]])
        if header["rows"] == 0 or header["lines"][0]["points"] != POINTS:
            raise SystemExit(f"{query} did not draw the whole series: {header}")
        return seconds, header


def measure(settings: Settings) -> Iterator[Row]:
    repeats = range(settings.rounds * QUERIES_A_ROUND)
    theirs = f"{duration(time_tensorboard())} for its 1,000 sampled points"
    with loaded(TENSORGLASS, "single") as server, closing(ChartClient(server.port)) as client:
        for smoothing, limit in LIMITS.items():
            samples = {
                (axis, zoom): [client.time_query(axis, zoom, smoothing) for _ in repeats]
                for axis, zoom in itertools.product(AXES, ZOOMS)
            }
            medians = {view: statistics.median(times) for view, times in samples.items()}
            (axis, zoom), worst = max(medians.items(), key=lambda item: item[1])
            yield Row(
                f"Chart query, `single`, smoothing {smoothing:g}",
                ours=(
                    f"median {duration(statistics.median(medians.values()))}; "
                    f"worst zoom {duration(worst)} (1/{1 / zoom:.0f}, {axis} axis); "
                    f"slowest query {duration(max(map(max, samples.values())))}"
                ),
                theirs=theirs,
                target=f"worst zoom under {limit * 1000:.0f} ms",
                met=worst < limit,
            )


def time_tensorboard() -> float:
    """It has no zoomed or smoothed query: its page works on the same sample at every zoom."""
    times = []
    with loaded(TENSORBOARD, "single") as server:
        for tag in range(TAGS):
            start = time.perf_counter()
            race.scalars(server.port, 0, tag)
            times.append(time.perf_counter() - start)
    return statistics.median(times)
