"""Writes the Debugger V2 dump of a long training, laid out as TensorFlow lays it out."""

import struct
import uuid
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tensorboard.compat.tensorflow_stub.pywrap_tensorflow import CRC_TABLE, masked_crc32c

OPS = 5_000
STACK_DEPTH = 30
# From this op of the last step on, every tensor holds a NaN.
FAULT = OPS // 3
TYPES = ("MatMul", "BiasAdd", "Softmax", "Mul", "AddV2")
DEVICE = "/job:localhost/replica:0/task:0/device:GPU:0"
GRAPH = str(uuid.UUID(int=1))
FULL_HEALTH = 4
START = 1.7e9


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    body = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(body)) + body


def event(number: int, body: bytes, time: float = START) -> bytes:
    return b"\x09" + struct.pack("<d", time) + field(number, body)


def frame_alike(events: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Makes a record of each row."""
    table = np.array(CRC_TABLE, np.uint32)
    crc = np.full(len(events), 0xFFFFFFFF, np.uint32)
    for column in events.T:
        crc = table[(crc ^ column) & 0xFF] ^ (crc >> 8)
    footers = ((~crc >> 15 | ~crc << 17) + np.uint32(0xA282EAD8)).astype("<u4")
    length = struct.pack("<Q", events.shape[1])
    header = np.frombuffer(length + struct.pack("<I", masked_crc32c(length)), np.uint8)
    headers = np.tile(header, (len(events), 1))
    return np.hstack([headers, events, footers.view(np.uint8).reshape(-1, 4)])


def frame(events: list[bytes]) -> bytes:
    """Events of one length are framed together, as a checksum is slow in plain Python."""
    by_length: dict[int, list[int]] = {}
    for position, body in enumerate(events):
        by_length.setdefault(len(body), []).append(position)
    records = [b""] * len(events)
    for length, positions in by_length.items():
        rows = np.frombuffer(b"".join(events[i] for i in positions), np.uint8).reshape(-1, length)
        for position, row in zip(positions, frame_alike(rows), strict=True):
            records[position] = row.tobytes()
    return b"".join(records)


def name_of(op: int) -> str:
    scope = "gradient_tape/" if op >= OPS // 2 else ""
    return f"{scope}transformer/block_{op // 50}/dense_{op // 5}/{TYPES[op % 5]}"


def health(tensor: int, nan: int) -> bytes:
    vector = struct.pack("<11d", tensor, -1, 1, 2, 4096, 0, 0, nan, 2048 - nan, 0, 2048)
    return field(1, 2) + field(2, field(2, field(1, 11))) + field(4, vector)


def frame_id(line: int) -> str:
    return str(uuid.UUID(int=1000 + line))


def location(line: int) -> bytes:
    lines = [*range(1, STACK_DEPTH), line]
    return field(8, field(1, "host") + b"".join(field(2, frame_id(line)) for line in lines))


def creation(op: int) -> bytes:
    inputs = [name_of(earlier) for earlier in (op - 1, op - 7) if earlier >= 0]
    body = field(1, TYPES[op % 5]) + field(2, name_of(op)) + field(3, "train_step")
    body += field(4, GRAPH) + b"".join(field(6, f"{name}:0") for name in inputs)
    return event(7, body + field(7, 1) + location(STACK_DEPTH + op % 50) + field(9, op + 1))


def trace(op: int, nan: int) -> bytes:
    body = field(1, GRAPH) + field(2, name_of(op)) + field(4, FULL_HEALTH)
    return field(10, body + field(5, health(op + 1, nan)) + field(6, DEVICE))


def call(step: int, nan: int) -> bytes:
    body = field(1, "__inference_train_step_93") + field(2, 1) + field(3, GRAPH)
    body += field(5, step + 1) + field(6, FULL_HEALTH) + field(7, health(-1, nan))
    return event(9, body + location(STACK_DEPTH) + field(9, 1), START + step + 0.9)


def write_dump(folder: Path, steps: int) -> None:
    lines = range(1, STACK_DEPTH + 50)
    healthy = [trace(op, 0) for op in range(OPS)]
    spoilt = [trace(op, int(op >= FAULT)) for op in range(OPS)]
    files = {
        "metadata": [
            event(3, field(1, "2.19.0") + field(2, "debug.Event:1") + field(3, "0123abcd"))
        ],
        "source_files": [
            event(4, field(1, "/train.py") + b"".join(field(3, f"line {n}") for n in lines))
        ],
        "stack_frames": [
            event(6, field(1, frame_id(n)) + field(2, field(2, n) + field(4, "call")))
            for n in lines
        ],
        "graphs": [
            event(12, field(1, DEVICE) + field(2, 1)),
            event(8, field(1, GRAPH) + field(2, "train_step")),
            *map(creation, range(OPS)),
        ],
        "execution": [call(step, int(step == steps - 1)) for step in range(steps)],
        "graph_execution_traces": [
            b"\x09" + struct.pack("<d", START + step + op * 1e-5) + body
            for step in range(steps)
            for op, body in enumerate(spoilt if step == steps - 1 else healthy)
        ],
    }
    folder.mkdir()
    for ending, events in files.items():
        (folder / f"tfdbg_events.1700000000.host.{ending}").write_bytes(frame(events))
