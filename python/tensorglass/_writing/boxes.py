"""Draws labelled boxes on a picture, with a font of its own so that it needs no imaging library."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorglass._arrays import Array

_RED = (255, 0, 0)
_WHITE = (255, 255, 255)
_LINE_WIDTH = 2

# A glyph is five pixels high. Each character of its entry is one column, as a digit in base 32
# whose lowest bit is the top pixel.
_GLYPHS = {
    **dict(zip("ABCDEFGHI", ("u5u", "vla", "ehh", "vhe", "vlh", "v51", "eht", "v4v", "hvh"))),
    **dict(zip("JKLMNOPQR", ("8gf", "v4r", "vgg", "v242v", "v24v", "ehhe", "v52", "eh9m", "v5q"))),
    **dict(zip("STUVWXYZ", ("il9", "1v1", "vgv", "7o7", "v848v", "r4r", "3s3", "plj"))),
    **dict(
        zip("0123456789", ("vhv", "ivg", "tln", "hlv", "74v", "nlt", "vlt", "1t3", "vlv", "nlv"))
    ),
    **dict(zip(" .,:-_+=", ("00", "g", "g8", "a", "444", "ggg", "4e4", "aaa"))),
    **dict(zip("/%()#'!?", ("o43", "p4j", "eh", "he", "avava", "3", "n", "1l2"))),
    **dict(zip('[]<>*|";', ("vh", "hv", "4ah", "ha4", "a4a", "v", "303", "ga"))),
}


def draw_boxes(
    image: Array, boxes: Array, labels: str | Sequence[Any] | None, scale: float
) -> Array:
    """Each box is left, top, right and bottom, in the pixels of the image before it is scaled."""
    if boxes.size and (boxes.ndim != 2 or boxes.shape[1] < 4):
        raise ValueError(f"expected boxes as [n, 4], but the shape is {list(boxes.shape)}")
    if not 0 < scale < math.inf:
        raise ValueError("rescale must be above 0")
    names = [labels] if isinstance(labels, str) else labels
    if names is None or len(names) != len(boxes):
        names = [""] * len(boxes)  # PyTorch too leaves out labels that do not match the boxes.

    canvas = _scaled(image if image.shape[2] >= 3 else image[..., [0, 0, 0, 1]], scale)
    canvas = np.ascontiguousarray(canvas)
    for box, name in zip(boxes, names):
        corners = box[:4].astype(np.float64) * scale
        if np.isfinite(corners).all():
            _draw_box(canvas, [round(corner) for corner in corners.tolist()], str(name))
    return canvas


def _scaled(image: Array, scale: float) -> Array:
    rows, columns = (
        np.minimum((np.arange(max(1, int(size * scale))) + 0.5) / scale, size - 1).astype(int)
        for size in image.shape[:2]
    )
    return image[np.ix_(rows, columns)]


def _draw_box(canvas: Array, corners: list[int], label: str) -> None:
    left, right = sorted(corners[0::2])
    top, bottom = sorted(corners[1::2])
    for row in (top, bottom + 1 - _LINE_WIDTH):
        _paint(_region(canvas, row, left, _LINE_WIDTH, right + 1 - left), _RED)
    for column in (left, right + 1 - _LINE_WIDTH):
        _paint(_region(canvas, top, column, bottom + 1 - top, _LINE_WIDTH), _RED)
    label = _plain(label)
    if not label or right < 0 or bottom < 0 or top >= len(canvas) or left >= canvas.shape[1]:
        return
    ink = _render(label, zoom=1 + min(canvas.shape[:2]) // 200)
    height, width = ink.shape
    label_top = max(0, min(bottom + 1, len(canvas)) - height)
    label_left = max(0, min(left, canvas.shape[1] - width))
    plate = _region(canvas, label_top, label_left, height, width)
    _paint(plate, _RED)
    plate[ink[: plate.shape[0], : plate.shape[1]], :3] = _WHITE


def _region(canvas: Array, top: int, left: int, height: int, width: int) -> Array:
    return canvas[max(0, top) : max(0, top + height), max(0, left) : max(0, left + width)]


def _paint(region: Array, color: tuple[int, int, int]) -> None:
    region[..., :3] = color
    region[..., 3:] = 255


def _plain(text: str) -> str:
    """One line of capitals, without accents."""
    letters = unicodedata.normalize("NFKD", " ".join(text.split())).upper()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _render(text: str, zoom: int) -> Array:
    glyphs = (_GLYPHS.get(character, _GLYPHS["?"]) for character in text)
    columns = np.array([int(column, 32) for column in "0".join(glyphs)])
    ink = np.pad((columns >> np.arange(5)[:, np.newaxis]) & 1 == 1, 1)
    return ink.repeat(zoom, axis=0).repeat(zoom, axis=1)
