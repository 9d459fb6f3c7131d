"""Writes debug captures as docs/captures.md describes them. It shares no code with the program."""

import json
import struct

import numpy as np

from events import crc32c

MAGIC = b"\x89TGCAP\r\n"
TYPES = {
    "float32": 1,
    "float64": 2,
    "int32": 3,
    "uint8": 4,
    "int64": 9,
    "bool": 10,
    "float16": 19,
    "uint64": 23,
}


def section(content):
    text = json.dumps(content).encode()
    return struct.pack("<QI", len(text), crc32c(text)) + text


class Capture:
    """Each op has one output, so an op's number is its tensor's."""

    def __init__(self, step=7, **index):
        self.heading = {
            "version": 1,
            "step": step,
            "label": "train",
            "wall_time": 1e9,
            "reason": "",
        }
        self.index = {
            "mode": "op by op",
            "framework": "NumPy",
            "allow": {"ops": "", "negative_infinity": False},
            "notes": [],
            "ops": [],
            "frames": [],
            "sources": {},
            **index,
        }
        self.values = b""

    def op(self, name, kind, value, *inputs, pass_="forward", stack=()):
        """An input is an earlier op's number, or the name of one that was not recorded."""
        frames = self.index["frames"]
        op = {"name": name, "type": kind, "device": "cpu", "pass": pass_, "inputs": list(inputs)}
        op["stack"] = list(range(len(frames), len(frames) + len(stack)))
        frames += stack
        self.index["ops"].append({**op, "outputs": [self._tensor(np.asarray(value))]})
        return len(self.index["ops"]) - 1

    def _tensor(self, array):
        counts = {
            "nan": int(np.isnan(array).sum()),
            "negative_infinity": int(np.isneginf(array).sum()),
            "positive_infinity": int(np.isposinf(array).sum()),
        }
        names = {"nan": "nan", "negative_infinity": "-inf", "positive_infinity": "+inf"}
        flaws = [names[key] for key, count in counts.items() if count]
        data = array.tobytes()
        value = {"type": TYPES[array.dtype.name], "offset": len(self.values), "size": len(data)}
        self.values += data
        return {
            "shape": array.shape,
            "dtype": array.dtype.name,
            "flaws": flaws,
            "health": {"count": array.size, **counts},
            "value": {**value, "checksum": crc32c(data)},
        }

    def encode(self):
        return MAGIC + section(self.heading) + section(self.index) + self.values

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.encode())
        return path
