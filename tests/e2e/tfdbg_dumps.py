"""Writes tfdbg's two formats with no help from TensorFlow, and reads any dump through a server."""

import io
import json
import os
import struct

import numpy as np

from events import START, bytes_field, double_field, int_field, record

DTYPES = {"float32": 1, "float64": 2, "int32": 3, "complex64": 8, "int64": 9, "float16": 19}
CPU = "/job:localhost/replica:0/task:0/device:CPU:0"
NAN = float("nan")
INF = float("inf")
NO_TENSOR, CURT_HEALTH, CONCISE_HEALTH, FULL_HEALTH, SHAPE = range(1, 6)
FULL_TENSOR, THREE_SLOTS = 7, 8


def tensor_proto(array, content=None):
    array = np.asarray(array)
    shape = b"".join(bytes_field(2, int_field(1, size)) for size in array.shape)
    content = array.tobytes() if content is None else content
    head = int_field(1, DTYPES[array.dtype.name]) + bytes_field(2, shape)
    return head + (bytes_field(4, content) if content else b"")


def make_old(folder):
    """A file that is cut off counts as damaged only once its writer must have finished."""
    for path in folder.rglob("*"):
        os.utime(path, (START, START))


class Inspector:
    def __init__(self, server, dump="."):
        self.server = server
        self.dump = dump

    def json(self, route, **query):
        return self.server.json(f"/api/debug/{route}", dump=self.dump, **query)

    def overview(self):
        return self.json("dump")

    def rows(self, **query):
        rows = []
        while page := self.json("tensors", offset=len(rows), limit=2000, **query)["tensors"]:
            rows += page
        return rows

    def names(self, **query):
        return [row["name"] for row in self.rows(**query)]

    def tensor(self, row):
        return self.json("tensor", id=row["id"])

    def inputs(self, row):
        """The id of each input, or its name if it was not dumped."""
        inputs = self.tensor(row)["inputs"]
        return [taken["name"] if taken["id"] is None else taken["id"] for taken in inputs]

    def value(self, row):
        """An array, or the sentence that says why there is none."""
        reply = self.server.request("/api/debug/npy", dump=self.dump, id=row["id"])
        return np.load(io.BytesIO(reply.body)) if reply.status == 200 else reply.body.decode()


class V1Run:
    """One call of Session.run. Times are microseconds from its start."""

    def __init__(self, folder, number=0, fetches=("loss:0",), is_bare=False):
        self.start = int(START * 1e6) + number * 10**6
        self.folder = folder if is_bare else folder / f"run_{self.start}_{number}"
        call = json.dumps({"output_names": list(fetches), "target_nodes": []})
        name = f"_tfdbg_core_metadata_sessionrun{number:014}_{self.start}"
        self.call_file = self._write(name, bytes_field(6, bytes_field(2, call)))

    def _write(self, name, body):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(double_field(1, self.start) + body)
        return path

    @staticmethod
    def _device_folder(device):
        return "_tfdbg_device_" + device.replace("/", ",").replace(":", "_")

    def graph(self, *nodes, device=CPU):
        """Each node is "name type inputs...", with "@channel" last for a _Send or _Recv."""
        graph = b""
        for node in nodes:
            words, _, channel = node.partition("@")
            name, kind, *inputs = words.split()
            body = bytes_field(1, name) + bytes_field(2, kind)
            body += b"".join(bytes_field(3, taken) for taken in inputs)
            if channel:
                value = bytes_field(2, bytes_field(2, channel))
                body += bytes_field(5, bytes_field(1, "tensor_name") + value)
            graph += bytes_field(1, body)
        name = f"{self._device_folder(device)}/_tfdbg_graph_hash1_{self.start}"
        return self._write(name, bytes_field(4, graph))

    def proto(self, node, time, proto, op="DebugIdentity", device=CPU, chunk=(0, 1)):
        index, count = chunk
        about = json.dumps({"device": device, "numChunks": count, "chunkIndex": index})
        plugin = bytes_field(1, bytes_field(1, "debugger") + bytes_field(2, about))
        value = bytes_field(1, node) + bytes_field(8, proto) + bytes_field(9, plugin)
        stamp = f"{self.start + time}-{index}" if index else self.start + time
        name = f"{self._device_folder(device)}/{node}_0_{op}_{stamp}"
        return self._write(name, bytes_field(5, bytes_field(1, value)))

    def value(self, node, time, array, **options):
        return self.proto(node, time, tensor_proto(array), **options)


def summarize(array, mode):
    array = np.asarray(array)
    bad = [np.isneginf(array).sum(), np.isposinf(array).sum(), np.isnan(array).sum()]
    finite = array[np.isfinite(array)]
    signs = [(finite < 0).sum(), (finite == 0).sum(), (finite > 0).sum()]
    kind = [DTYPES[array.dtype.name], array.ndim, array.size]
    vectors = {
        NO_TENSOR: [],
        CURT_HEALTH: [-1, any(bad)],
        CONCISE_HEALTH: [-1, array.size, *bad],
        FULL_HEALTH: [-1, -1, *kind, *bad, *signs],
        SHAPE: [-1, *kind, *[*array.shape[-6:], 0, 0, 0, 0, 0, 0][:6]],
        THREE_SLOTS: [flaw if n else 0 for flaw, n in zip([-INF, INF, NAN], bad, strict=True)],
    }
    return tensor_proto(array if mode == FULL_TENSOR else np.array(vectors[mode], "float64"))


class V2Files:
    """One process's file set. A record is stamped a millisecond after the last, or at `time`."""

    ENDINGS = ("metadata", "source_files", "stack_frames", "graphs", "execution")
    TRACES = "graph_execution_traces"

    def __init__(self, folder, mode=FULL_HEALTH, host="h", run_id="run"):
        folder.mkdir(parents=True, exist_ok=True)
        self.mode = mode
        self.time = 0
        self.paths = {
            ending: folder / f"tfdbg_events.1700000000.{host}.{ending}"
            for ending in (*self.ENDINGS, self.TRACES)
        }
        for path in self.paths.values():
            path.write_bytes(b"")
        self.add("metadata", 3, bytes_field(1, "2.19.0") + bytes_field(3, run_id))
        lines = b"".join(bytes_field(3, f"line {number}") for number in range(1, 4))
        self.add("source_files", 4, bytes_field(1, "/home/me/train.py") + lines)
        self.add("graphs", 12, bytes_field(1, CPU) + int_field(2, 1))
        self.add("graphs", 8, bytes_field(1, "root"))
        self._lines = set()

    def add(self, ending, field, body, time=None):
        self.time = self.time + 1 if time is None else time
        stamp = b"\x09" + struct.pack("<d", START + self.time / 1000)
        with self.paths[ending].open("ab") as file:
            file.write(record(stamp + bytes_field(field, body)))

    def location(self, line):
        if line not in self._lines:
            self._lines.add(line)
            place = int_field(2, line) + bytes_field(4, "main")
            self.add("stack_frames", 6, bytes_field(1, f"frame{line}") + bytes_field(2, place))
        return bytes_field(8, bytes_field(2, f"frame{line}"))

    def graph(self, name, *ops):
        """Each op is "name type inputs...", and is made on line 2."""
        self.add("graphs", 8, bytes_field(1, name) + bytes_field(2, name) + bytes_field(6, "root"))
        for op in ops:
            node, kind, *inputs = op.split()
            body = bytes_field(1, kind) + bytes_field(2, node) + bytes_field(4, name)
            body += b"".join(bytes_field(6, f"{taken}:0") for taken in inputs)
            self.add("graphs", 7, body + self.location(2))

    def trace(self, graph, node, array, time=None):
        body = bytes_field(1, graph) + bytes_field(2, node) + int_field(4, self.mode)
        body += bytes_field(5, summarize(array, self.mode)) + bytes_field(6, CPU)
        self.add(self.TRACES, 10, body, time)

    def execute(self, kind, inputs, output, array, line=1, graph="", time=None):
        body = bytes_field(1, kind) + bytes_field(3, graph) + self.location(line)
        body += b"".join(int_field(4, taken) for taken in inputs) + int_field(5, output)
        body += int_field(6, self.mode) + bytes_field(7, summarize(array, self.mode))
        self.add("execution", 9, body + int_field(9, 1), time)

    def call(self, graph, inputs, output, array, time=None):
        self.execute(f"__inference_{graph}_7", inputs, output, array, 3, graph, time)
