"""Finds the records in JSON that does not have one on each line: indented, or in an array."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

# No string holds a line's end, so one that was cut short hides nothing after it.
_STRING = rb'"(?:[^"\\\r\n]++|\\.)*+["\r\n]'
_UP_TO_A_BRACE = re.compile(rb'(?:[^{}"]++|%b)*+' % _STRING, re.DOTALL)
_WORDS = re.compile(rb'(?:[^\s"]++|"(?:[^"\\]++|\\.)*+"?)++', re.DOTALL)
_BETWEEN_RECORDS = b"[], \t\r\n\xef\xbb\xbf"
_OPEN, _QUOTE = b'{"'


class TooLongError(Exception):
    """A record has not ended within the limit."""


def pieces(chunks: Iterable[bytes], longest: int) -> Iterator[bytes]:
    """All of the text, cut before and after each outermost object.

    An object that is indented like the first begins a record, even if the last was cut short.
    """
    text, at, depth, unended = bytearray(), 0, 0, 0
    margins: tuple[bytes, ...] = ()
    for chunk in chain(chunks, [b""]):
        text += chunk
        # A long string is read again from its start, so only once it has doubled.
        if chunk and len(text) - at < 2 * unended:
            continue
        start = 0
        while (at := _next_brace(text, at)) < len(text) and text[at] != _QUOTE:
            if text[at] != _OPEN:
                depth = max(depth - 1, 0)
                if depth == 0:
                    yield bytes(text[start : at + 1])
                    start = at + 1
            elif depth == 0 or text.endswith(margins, start, at):
                yield (before := bytes(text[start:at]))
                margins = margins or _margins(before)
                start, depth = at, 1
            else:
                depth += 1
            at += 1
        at, unended = at - start, len(text) - at
        del text[:start]
        if len(text) > longest:
            raise TooLongError
    yield bytes(text)


def on_one_line(piece: bytes) -> bytes:
    """Without the spaces outside its strings. Empty for what only separates records."""
    return b"".join(_WORDS.findall(piece)) if piece.strip(_BETWEEN_RECORDS) else b""


def _next_brace(text: bytearray, start: int) -> int:
    """Or else the start of a string that has yet to end, or the end of the text."""
    match = _UP_TO_A_BRACE.match(text, start)
    return match.end() if match else start


def _margins(before: bytes) -> tuple[bytes, ...]:
    indent = before.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n").rpartition(b"\n")[2]
    return b"\n" + indent, b"\r" + indent
