"""Text and HTML for a terminal or a notebook cell. Whatever a dump names is escaped."""

from __future__ import annotations

import html
from collections.abc import Sequence

from tensorglass._reading.loading import printable

Rows = Sequence[Sequence[str]]


def text_table(headings: Sequence[str], rows: Rows) -> str:
    lines = [[printable(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def html_table(headings: Sequence[str], rows: Rows) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        inside = (f'<{tag} style="text-align:left">{_code(cell)}</{tag}>' for cell in cells)
        return f"<tr>{''.join(inside)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', headings)}</thead><tbody>{body}</tbody></table>"


def html_text(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


# Within <code>, a notebook does not take dollar signs for mathematics.
def _code(text: str) -> str:
    return f'<code style="background:none">{html.escape(printable(text))}</code>'
