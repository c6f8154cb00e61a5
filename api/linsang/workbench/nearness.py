"""How near a buffer comes to holding a content that the engine did not find in it."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto
from urllib.parse import unquote_to_bytes

# Below this share of equal bytes, a likeness is chance.
_ALIKE = 0.6
_SHORTEST_ANCHOR = 3
_LONGEST_COMPARED = 128
# How many bytes may have been put in or left out on either side of the anchor.
_SLACK = 4


class Likeness(Enum):
    SAME = auto()
    OTHER_CASE = auto()
    DECODED = auto()
    """The content is percent-encoded, and the buffer is not."""
    ENCODED = auto()
    WIDE = auto()
    """In UTF-16."""
    SIMILAR = auto()


@dataclass(frozen=True)
class Nearness:
    likeness: Likeness
    start: int
    end: int
    score: float
    """1 for the very bytes, and less for all else."""


def nearest(content: bytes, buffer: bytes, *, nocase: bool, after: int = 0) -> Nearness | None:
    """Of several places with the very bytes, it prefers the first from `after` on."""
    wanted, held = content.lower(), buffer.lower()
    exact = (wanted, held) if nocase else (content, buffer)
    forms = (
        (Likeness.SAME, *exact, after),
        (Likeness.SAME, *exact, 0),
        (Likeness.OTHER_CASE, wanted, held, 0),
        (Likeness.DECODED, unquote_to_bytes(content).lower(), held, 0),
        (Likeness.WIDE, b"\0".join(bytes([byte]) for byte in wanted) + b"\0", held, 0),
    )
    for likeness, form, within, start in forms:
        if (at := within.find(form, start)) >= 0:
            return Nearness(likeness, at, at + len(form), 1 if likeness is Likeness.SAME else 0.99)
    return _encoded(wanted, held) or _similar(wanted[:_LONGEST_COMPARED], held)


def _encoded(wanted: bytes, held: bytes) -> Nearness | None:
    if b"%" not in held and b"+" not in held:
        return None
    at = unquote_to_bytes(held.replace(b"+", b" ")).lower().find(wanted)
    if at < 0:
        return None
    start = _skip(held, 0, at)
    return Nearness(Likeness.ENCODED, start, _skip(held, start, len(wanted)), 0.99)


def _skip(encoded: bytes, at: int, decoded_bytes: int) -> int:
    for _ in range(decoded_bytes):
        at += 3 if len(unquote_to_bytes(encoded[at : at + 3])) == 1 < len(encoded) - at - 1 else 1
    return at


def _similar(wanted: bytes, held: bytes) -> Nearness | None:
    # The longest piece that both have: a window over the content, which only ever grows.
    first = length = 0
    for start in range(len(wanted)):
        while start + length < len(wanted) and wanted[start : start + length + 1] in held:
            first, length = start, length + 1
    if length < _SHORTEST_ANCHOR:
        return None
    aligned = held.find(wanted[first : first + length]) - first
    base = max(aligned - _SLACK, 0)
    around = held[base : aligned + len(wanted) + _SLACK]
    *blocks, _ = SequenceMatcher(None, wanted, around, autojunk=False).get_matching_blocks()
    start = max(base + blocks[0].b - blocks[0].a, 0)
    end = min(base + blocks[-1].b - blocks[-1].a + len(wanted), len(held))
    score = sum(block.size for block in blocks) / max(len(wanted), end - start)
    # Bytes that were only changed are the plainer story, if they tell as much.
    equal = sum(a == b for a, b in zip(wanted, held[aligned:], strict=False)) if aligned >= 0 else 0
    if equal / len(wanted) >= score:
        start, end, score = aligned, min(aligned + len(wanted), len(held)), equal / len(wanted)
    return Nearness(Likeness.SIMILAR, start, end, min(score, 0.98)) if score >= _ALIKE else None
