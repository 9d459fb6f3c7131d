"""The names of runs and tags, and what to say when one is asked for that is not there."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable

from tensorglass import _engine

KINDS = ("scalars", "histograms", "images", "audio", "text", "tensors")
# PyTorch and tensorboardX add it to the tag that add_text was given.
TEXT_SUFFIX = "/text_summary"
_MOST_NAMES_SHOWN = 5


class UnknownNameError(KeyError):
    def __str__(self) -> str:
        # A KeyError would show its message as a quoted literal.
        return str(self.args[0])


class Catalog:
    def __init__(
        self,
        snapshot: _engine.Snapshot,
        tag_filter: re.Pattern[str] | None,
    ) -> None:
        self._snapshot = snapshot
        self._tag_filter = tag_filter
        self.runs = snapshot.run_names()
        self._known_runs = set(self.runs)
        self._kinds: dict[str, dict[str, tuple[str, ...]]] = {}

    def admits(self, tag: str) -> bool:
        return self._tag_filter is None or bool(self._tag_filter.search(tag))

    def kinds_by_tag(self, run: str) -> dict[str, tuple[str, ...]]:
        """Of a run that is there, with its tags in order."""
        if run not in self._kinds:
            kinds: dict[str, tuple[str, ...]] = {}
            for kind, tag in self._snapshot.series_of(run):
                if self.admits(tag) or (kind == "text" and self.admits(_plain(tag))):
                    kinds[tag] = (*kinds.get(tag, ()), kind)
            self._kinds[run] = kinds
        return self._kinds[run]

    def tags(self, run: str, kind: str | None) -> list[str]:
        return [tag for tag, kinds in self.kinds_by_tag(run).items() if not kind or kind in kinds]

    def find_run(self, run: str) -> str:
        name = _as_listed(run, "run")
        if name in self._known_runs:
            return name
        if name in self._snapshot.found_names():
            raise UnknownNameError(f"The run {name!r} was left out by runs=.")
        raise UnknownNameError(f"There is no run {name!r}. {_suggest(name, self.runs, 'runs')}")

    def find_series(self, run: str, tag: str, kind: str) -> tuple[str, str]:
        run, tag = self.find_run(run), _as_listed(tag, "tag")
        kinds = self.kinds_by_tag(run)
        spellings = [tag, tag + TEXT_SUFFIX] if kind == "text" else [tag]
        for spelling in spellings:
            if kind in kinds.get(spelling, ()):
                return run, spelling

        if tag in kinds:
            advice = f"That tag holds {kinds[tag][0]}: call .{kinds[tag][0]}()."
        elif any((kind, spelling) in self._snapshot.series_of(run) for spelling in spellings):
            advice = "It was left out by tags=."
        elif others := [
            other for other in self.runs if kind in self.kinds_by_tag(other).get(tag, ())
        ]:
            advice = f"These runs have it: {_quote(others)}."
        else:
            advice = _suggest(tag, self.tags(run, kind), f"tags of {kind}")
        raise UnknownNameError(f"The run {run!r} has no {kind} under {tag!r}. {advice}")


def natural_key(name: str) -> tuple[list[tuple[str, int, str]], str]:
    """Sorts as the engine does, with numbers compared as numbers."""
    # Among other characters a number sorts as a digit; among numbers, by length and then digits.
    pieces = re.findall(r"0*([0-9]+)|(.)", name, re.DOTALL)
    return [(other or "0", len(digits), digits) for digits, other in pieces], name


def _plain(tag: str) -> str:
    return tag.removesuffix(TEXT_SUFFIX)


def _as_listed(name: str, what: str) -> str:
    """`os.listdir` gives a byte that is not UTF-8 as a surrogate, and the engine as \\xNN."""
    if not isinstance(name, str):
        raise TypeError(f"A {what}'s name is a str, not {type(name).__name__}.")
    if name.isascii():
        return name
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _suggest(name: str, known: list[str], what: str) -> str:
    if not known:
        return f"There are no {what}."
    containing = [other for other in known if name.lower() in other.lower()]
    near = list(dict.fromkeys([*difflib.get_close_matches(name, known), *containing]))
    return f"Did you mean {_quote(near, ' or ')}?" if near else f"The {what} are {_quote(known)}."


def _quote(names: Iterable[str], separator: str = ", ") -> str:
    quoted = [repr(name) for name in names]
    if len(quoted) > _MOST_NAMES_SHOWN:
        quoted[_MOST_NAMES_SHOWN:] = [f"{len(quoted) - _MOST_NAMES_SHOWN:,} more"]
    return separator.join(quoted)
