"""Lays out tensors as pictures: uint8 arrays of [height, width, channels]."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorglass._arrays import Array, to_real_array

_IMAGES_A_ROW = 8


def to_image(tensor: Any, dataformats: str) -> Array:
    """A batch becomes a grid."""
    return tile(to_batch(tensor, dataformats), _IMAGES_A_ROW)


def to_batch(tensor: Any, dataformats: str) -> Array:
    """[images, height, width, channels], with grey turned into RGB."""
    array = to_real_array(tensor)
    axes = str(dataformats).upper()
    if sorted(axes) not in map(sorted, ("HW", "CHW", "NHW", "NCHW")):
        raise ValueError(f"dataformats is an order of the axes, such as 'HWC', not {dataformats!r}")
    if array.ndim != len(axes) or ("C" in axes and array.shape[axes.index("C")] > 4):
        raise ValueError(
            f"the shape {list(array.shape)} does not fit dataformats={axes!r} with 1 to 4 "
            "channels; name the axes with dataformats, such as 'HW', 'HWC' or 'NCHW'"
        )
    for axis in "NC":
        if axis not in axes:
            array, axes = array[np.newaxis], axis + axes
    return _to_pixels(array.transpose([axes.index(axis) for axis in "NHWC"]))


def to_video(tensor: Any) -> Array:
    """From [clips, frames, channels, height, width] to [frames, height, width, 3]."""
    array = to_real_array(tensor)
    if array.ndim != 5 or array.shape[2] not in (1, 3, 4):
        raise ValueError(
            "expected [clips, frames, 1 or 3 channels, height, width], "
            f"but the shape is {list(array.shape)}"
        )
    clips = _to_pixels(array.transpose(1, 0, 3, 4, 2))[..., :3]
    columns = math.ceil(math.sqrt(array.shape[0]))
    return np.stack([tile(frame, columns) for frame in clips])


def _to_pixels(array: Array) -> Array:
    """uint8 stays; any other type runs from 0 to 1. Channels come last."""
    if array.size == 0:
        raise ValueError("the image is empty")
    if array.dtype != np.uint8:
        with np.errstate(over="ignore"):
            levels = array.astype(np.float32) * np.float32(255)
        array = np.fmin(np.fmax(levels, 0), 255).astype(np.uint8)  # fmax makes NaN black.
    return np.repeat(array, 3, axis=-1) if array.shape[-1] == 1 else array


def tile(batch: Array, most_columns: int, least_rows: int = 1) -> Array:
    count, height, width, channels = batch.shape
    columns = min(count, most_columns)
    rows = max(least_rows, math.ceil(count / columns))
    cells = np.zeros((rows * columns, height, width, channels), np.uint8)
    cells[:count] = batch
    grid = cells.reshape(rows, columns, height, width, channels).swapaxes(1, 2)
    return np.ascontiguousarray(grid.reshape(rows * height, columns * width, channels))


def render_figures(figures: Sequence[Any], close: bool) -> Array:
    if not figures or not all(hasattr(figure, "savefig") for figure in figures):
        raise TypeError("expected a Matplotlib figure, or a list of them")
    from matplotlib import pyplot
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    pictures = []
    for figure in figures:
        own_canvas = figure.canvas
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        pictures.append(np.array(canvas.buffer_rgba())[..., :3])
        figure.set_canvas(own_canvas)
        if close:
            pyplot.close(figure)

    height, width, _ = np.max([picture.shape for picture in pictures], axis=0)
    batch = np.full((len(pictures), height, width, 3), 255, np.uint8)
    for cell, picture in zip(batch, pictures):
        cell[: picture.shape[0], : picture.shape[1]] = picture
    return tile(batch, _IMAGES_A_ROW)
