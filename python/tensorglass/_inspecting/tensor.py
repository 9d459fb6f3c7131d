"""One output of one execution of an op."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tensorglass import _engine
from tensorglass._inspecting.display import html_table, text_table
from tensorglass._reading.loading import printable

_MOST_ROWS_SHOWN = 40
_HEADINGS = ("Tensor", "Op", "Type", "Shape", "Health")
_FLAWS = {
    "nan": ("nan", "NaN"),
    "-inf": ("negative_infinity", "-Inf"),
    "+inf": ("positive_infinity", "+Inf"),
    "unspecified": ("", "Inf or NaN"),
}


@dataclass
class Contents:
    """What a dump and its tensors share."""

    opened: _engine.OpenedDump
    # Has a paused trainer add a node's values to its capture, and opens that again.
    fetch: Callable[[str], _engine.OpenedDump] | None = None


@dataclass(frozen=True, repr=False)
class Frame:
    """A line of the stack that called or created an op. `text` is as the dump holds it."""

    file: str
    line: int
    function: str
    text: str | None

    def __repr__(self) -> str:
        code = f": {self.text.strip()}" if self.text else ""
        return printable(f"<Frame {self.file}:{self.line} in {self.function}{code}>")


class Tensor:
    """An op's output in one step. An attribute that was not recorded is None."""

    def __init__(self, contents: Contents, row: dict[str, Any], explanation: str = "") -> None:
        self._contents = contents
        self._row = row
        self._explanation = explanation
        self.name: str = row["name"]
        self.node: str = row["node"]
        self.op: str = row["op"]
        self.step: int = row["step"]
        self.pass_: str | None = None if row["pass"] == "unknown" else row["pass"]
        self.device: str | None = row["device"]
        self.dtype: str | None = row["dtype"]
        self.shape: tuple[int, ...] | None = None if row["shape"] is None else tuple(row["shape"])
        self.blame: Literal["none", "allowed", "origin", "inherited"] = row["blame"]
        self.health: dict[str, float] = {
            key: float(figure) if isinstance(figure, str) else figure
            for key, figure in row["health"].items()
            if figure is not None
        }

    @property
    def inputs(self) -> list[Tensor | None]:
        """In the op's order, with None for one that was not recorded."""
        rows = self._details["inputs"]
        return [None if row["id"] is None else Tensor(self._contents, row) for row in rows]

    @property
    def consumers(self) -> list[Tensor]:
        return [Tensor(self._contents, row) for row in self._details["consumers"]]

    @property
    def stack(self) -> list[Frame]:
        """Outermost first. For a backward op, that of its forward op."""
        return [_to_frame(frame) for frame in self._details["stack"]]

    @property
    def source(self) -> Frame | None:
        """The innermost frame of your own code."""
        frame = self._details["source"]
        return None if frame is None else _to_frame(frame)

    def numpy(self) -> NDArray[Any]:
        """A copy of its values. A type that NumPy lacks, such as bfloat16, becomes float32."""
        contents = self._contents
        if contents.fetch and json.loads(contents.opened.row(self._row["id"]))["is_held"]:
            contents.opened = contents.fetch(self.node)
        shape, dtype, content = contents.opened.value(self._row["id"])
        return np.frombuffer(content, dtype).reshape(shape)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.numpy(), dtype)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tensor):
            return NotImplemented
        return self._contents is other._contents and self._row["id"] == other._row["id"]

    def __hash__(self) -> int:
        return hash(self._row["id"])

    def __repr__(self) -> str:
        summary = "  ".join(filter(None, _cells(self._row)))
        return self._explanation or printable(f"<Tensor {summary}>")

    @cached_property
    def _details(self) -> Any:
        return json.loads(self._contents.opened.tensor(self._row["id"]))


class Tensors(Sequence[Tensor]):
    """Each is read when it is asked for, since a step may have a million."""

    def __init__(self, contents: Contents, ids: list[int]) -> None:
        self._contents = contents
        self._ids = ids

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[Tensor]:
        return (self[position] for position in range(len(self)))

    @overload
    def __getitem__(self, position: int) -> Tensor: ...
    @overload
    def __getitem__(self, position: slice) -> Tensors: ...
    def __getitem__(self, position: int | slice) -> Tensor | Tensors:
        if isinstance(position, slice):
            return Tensors(self._contents, self._ids[position])
        return Tensor(self._contents, json.loads(self._contents.opened.row(self._ids[position])))

    def __repr__(self) -> str:
        return text_table(_HEADINGS, self._rows()) if self._ids else "<No tensors>"

    def _repr_html_(self) -> str:
        return html_table(_HEADINGS, self._rows())

    def _rows(self) -> list[list[str]]:
        opened = self._contents.opened
        rows = [_cells(json.loads(opened.row(each))) for each in self._ids[:_MOST_ROWS_SHOWN]]
        if len(self) > len(rows):
            rows.append([f"and {len(self) - len(rows)} more", "", "", "", ""])
        return rows


def _to_frame(frame: dict[str, Any]) -> Frame:
    return Frame(frame["file"], frame["line"], frame["function"], frame["text"])


def _cells(row: dict[str, Any]) -> list[str]:
    flaws = [_FLAWS[flaw] for flaw in row["flaws"]]
    health = ", ".join(f"{row['health'].get(key) or ''} {word}".strip() for key, word in flaws)
    if row["blame"] in ("origin", "allowed"):
        health += f" ({row['blame']})"
    shape = "" if row["shape"] is None else str(row["shape"])
    otherwise = "finite" if row["is_measured"] else "not measured"
    return [row["name"], row["op"], row["dtype"] or "", shape, health or otherwise]
