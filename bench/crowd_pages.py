"""Pages without a browser. They ask what the dashboard asks, and when it would.

The models are web/src/api/refresher.ts, requestQueue.ts and events.ts, and what the dashboard
follows beside its charts: the catalog, findings, marks and the workspace.
"""

import asyncio
import functools
import json
import mmap
import re
import socket
import struct
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bench.packed_columns import wide_columns

CHARTS_IN_FLIGHT = 4
SHORTEST_REFRESH_SECONDS = 0.1
ATTENTION_SECONDS = 1.0
WORKSPACE_SECONDS = 2.0


@dataclass
class Tally:
    chart_seconds: list[float] = field(default_factory=list)
    chart_bytes: int = 0
    # From a chart's newest point being logged to the chart's being replaced, on pages that unpack.
    ages: list[float] = field(default_factory=list)
    # Lines that lacked a point before their last, or had fewer than before.
    faulty_lines: int = 0


def split_header(reply: memoryview) -> tuple[bytes, memoryview]:
    end = 4 + struct.unpack_from("<I", reply)[0]
    return bytes(reply[4:end]), reply[end:]


@functools.lru_cache(maxsize=64)  # Pages that show the same runs get the same replies.
def read_lengths(header: bytes) -> tuple[dict[int, int], float]:
    """The points of each run's line, and the last step of any."""
    fields = json.loads(header)
    return {line["run"]: line["points"] for line in fields["lines"]}, fields["extent"][1]


class Connection:
    """Reads into one buffer, since the replies come to gigabytes and the cores are the server's."""

    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._socket.setblocking(False)

    async def ask(self, target: str, body: bytes, headers: str, buffer: mmap.mmap) -> memoryview:
        loop = asyncio.get_running_loop()
        head = (
            f"{'POST' if body else 'GET'} {target} HTTP/1.1\r\nHost: localhost\r\n{headers}"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        await loop.sock_sendall(self._socket, head.encode() + body)
        view, filled, start, end = memoryview(buffer), 0, 0, len(buffer)
        while filled < end:
            count = await loop.sock_recv_into(self._socket, view[filled:])
            if count == 0:
                raise SystemExit(f"The reply to {target} was cut short")
            filled += count
            if not start and (start := buffer.find(b"\r\n\r\n", 0, filled) + 1):
                start += 3
                length = re.search(rb"Content-Length: (\d+)", view[:start])
                if length is None or not buffer[:start].startswith(b"HTTP/1.1 20"):
                    raise SystemExit(f"{target} failed: {bytes(view[:filled])!r}")
                end = start + int(length[1])
        return view[start:end]


class Refresher:
    """One request at a time, and under constant demand for half of the time at most."""

    def __init__(self, task: Callable[[], Awaitable[object]], period: float) -> None:
        self._task, self._period = task, period
        self._demand = asyncio.Event()
        self.soon = self._demand.set

    async def run(self) -> None:
        while await self._demand.wait():
            self._demand.clear()
            start = time.monotonic()
            await self._task()
            taken = time.monotonic() - start
            await asyncio.sleep(max(self._period - taken, taken))


class Page:
    BUFFER_BYTES = 8 << 20
    # Mapped, since clearing a new one would delay other replies, and so call for yet more.
    _buffers: list[mmap.mmap] = []  # noqa: RUF012 - all pages share them

    def __init__(
        self, port: int, charts: list[dict[str, Any]], tally: Tally, *, unpacks: bool
    ) -> None:
        self._port, self._charts, self._tally = port, charts, tally
        self._unpacks = unpacks
        self._runs = set(charts[0]["runs"])
        self._idle: list[Connection] = []
        self._slots = asyncio.Semaphore(CHARTS_IN_FLIGHT)
        self._event: dict[str, Any] = {}
        self._workspace_revision = ""
        # With their tags, and the Unix times at which they came.
        self._kept_replies: list[tuple[str, float, bytes]] = []
        # By tag, then by run.
        self.points: dict[str, dict[int, int]] = {chart["tag"]: {} for chart in charts}

        def paced(task: Callable[[], Awaitable[object]]) -> Refresher:
            return Refresher(task, SHORTEST_REFRESH_SECONDS)

        self._cards = [paced(self._chart_task(chart)) for chart in charts]
        self._catalog = paced(lambda: self._ask("/api/catalog", bytes))
        self._findings = paced(lambda: self._ask("/api/findings", bytes))
        self._attention = Refresher(self._ask_attention, ATTENTION_SECONDS)

    async def run(self) -> None:
        refreshers = [*self._cards, self._catalog, self._findings, self._attention]
        tasks = [refresher.run() for refresher in refreshers]
        await asyncio.gather(self._follow(), self._poll_workspace(), *tasks)

    async def _ask(
        self, target: str, read: Callable[[memoryview], Any], body: object = None, headers: str = ""
    ) -> Any:
        connection = self._idle.pop() if self._idle else Connection(self._port)
        buffer = (
            self._buffers.pop()
            if self._buffers
            else mmap.mmap(-1, self.BUFFER_BYTES, mmap.MAP_PRIVATE)
        )
        encoded = b"" if body is None else json.dumps(body).encode()
        result = read(await connection.ask(target, encoded, headers, buffer))
        self._buffers.append(buffer)
        self._idle.append(connection)
        return result

    async def _follow(self) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
        writer.write(b"GET /api/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        async for line in reader:
            if not line.startswith(b"data:"):
                continue
            last, self._event = self._event, json.loads(line[5:])
            if self._event["catalog_revision"] != last.get("catalog_revision"):
                self._catalog.soon()
            if self._event["findings_revision"] != last.get("findings_revision"):
                self._findings.soon()
            if not last or not self._runs.isdisjoint(self._event["changed_runs"]):
                for refresher in (*self._cards, self._attention):
                    refresher.soon()
        raise SystemExit("The server ended a page's event stream")

    async def _poll_workspace(self) -> None:
        while True:
            text = await self._ask(f"/api/workspace?since={self._workspace_revision}", bytes)
            if workspace := json.loads(text):
                self._workspace_revision = workspace["revision"]
            await asyncio.sleep(WORKSPACE_SECONDS)

    async def _ask_attention(self) -> None:
        text = await self._ask("/api/attention", bytes, {"runs": sorted(self._runs)})
        if not text.startswith(b'{"current":true'):
            self._attention.soon()

    def _chart_task(self, chart: dict[str, Any]) -> Callable[[], Awaitable[None]]:
        async def refresh() -> None:
            async with self._slots:
                seen = f"Tensorglass-Seen: {self._event['instance']}.{self._event['revision']}\r\n"
                start = time.perf_counter()

                def read(reply: memoryview) -> None:
                    self._tally.chart_seconds.append(time.perf_counter() - start)
                    self._check(chart["tag"], reply)

                await self._ask(
                    "/api/scalars/chart", read, chart, seen + "Accept-Encoding: gzip\r\n"
                )

        return refresh

    def _check(self, tag: str, reply: memoryview) -> None:
        """Every run logs the steps from 0 on, so a line's last step tells how long it must be."""
        lengths, last_step = read_lengths(split_header(reply)[0])
        known, self.points[tag] = self.points[tag], lengths
        self._tally.faulty_lines += sum(lengths.get(run, 0) < had for run, had in known.items())
        self._tally.faulty_lines += last_step + 1 != max(lengths.values())
        self._tally.chart_bytes += len(reply)
        if self._unpacks:
            self._kept_replies.append((tag, time.time(), bytes(reply)))

    def check_kept_replies(self) -> None:
        """Once nothing is timed, since unpacking one would hold up all the pages."""
        newest: dict[str, float] = {}
        for tag, arrival, reply in self._kept_replies:
            text, packed = split_header(memoryview(reply))
            header = json.loads(text)
            columns = wide_columns(packed, header["rows"])
            steps, times = next(columns).view(np.int64), next(columns).view(np.float64)
            for line in header["lines"]:
                last_step = int(steps[line["first_row"] + line["rows"] - 1])
                self._tally.faulty_lines += last_step + 1 != line["points"]
            if tag in newest:
                self._tally.ages.append(arrival - newest[tag])
            newest[tag] = float(times.max())
