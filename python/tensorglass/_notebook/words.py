"""Splits a line of arguments as a shell does."""

from __future__ import annotations

import io
import shlex


def split_words(line: str) -> list[str]:
    """A comment starts only where a word would. shlex's own would cut `run#1` short."""
    stream = io.StringIO(line)
    lexer = shlex.shlex(stream, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words = []
    while True:
        if line[stream.tell() :].lstrip().startswith("#"):
            stream.seek(line.index("#", stream.tell()))
            stream.readline()
        elif (word := lexer.get_token()) is not None:
            words.append(word)
        else:
            return words
