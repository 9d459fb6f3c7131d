"""Reads the packed form of a chart's columns, which docs/api.md describes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

BLOCK_ROWS = 64


def wide_columns(packed: memoryview, rows: int) -> Iterator[NDArray[np.uint64]]:
    """The bits of the 8-byte columns in their order: take no more than the reply has."""
    # Eight bytes can then be read from any place in a block.
    padded = bytes(packed) + bytes(8)
    start = 0
    while True:
        low, start = read_lane(padded, start, rows)
        high, start = read_lane(padded, start, rows)
        yield low | high << np.uint64(32)


def read_lane(data: bytes, start: int, rows: int) -> tuple[NDArray[np.uint64], int]:
    """With the byte at which the next lane starts."""
    blocks = []
    for first in range(0, rows, BLOCK_ROWS):
        width, shift = data[start : start + 2]
        blocks.append((8 * (start + 2), width, shift))
        start += 2 + (min(BLOCK_ROWS, rows - first) * width + 7) // 8

    first_bits, widths, shifts = np.repeat(np.array(blocks).T, BLOCK_ROWS, axis=1)[:, :rows]
    bits = first_bits + np.arange(rows) % BLOCK_ROWS * widths
    words: NDArray[np.int64] = np.ndarray(len(data) - 7, "<i8", data, strides=(1,))
    zigzags = words[bits >> 3] >> (bits & 7) & ((1 << widths) - 1)
    differences = ((zigzags >> 1) ^ -(zigzags & 1)) << shifts
    return (np.cumsum(differences) & 0xFFFF_FFFF).astype(np.uint64), start
