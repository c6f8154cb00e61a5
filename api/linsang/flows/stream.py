"""Cuts one part out of a flow's transcript.

A position counts the payload of both directions in the order of its arrival, and a gap as one. So
it stays valid while a live flow grows, and a part may end in the middle of a segment.
"""

import base64
from collections import Counter
from dataclasses import dataclass

from linsang.flows.schemas import Chunk, Direction, Flow, Stream
from linsang.paging import write_cursor
from linsang_ingest import times
from linsang_ingest.engine.packet_store import Utterance

_MOST_CHUNKS = 500


@dataclass
class _Turn:
    timestamp: str
    direction: Direction
    offset: int
    data: bytearray
    missing: int


class Excerpt:
    def __init__(self, flow: Flow, start: int, length: int) -> None:
        self._client = flow.src_ip, flow.src_port
        self._joins = flow.proto == "TCP"
        self._start, self._end = start, start + length
        self._position = 0
        self._offsets = Counter[Direction]()
        self._turns: list[_Turn] = []
        self.is_full = False

    def hear(self, said: Utterance) -> bool:
        """Returns whether there is room for more."""
        from_client = (said.src_ip, said.src_port) == self._client
        direction = Direction.TO_SERVER if from_client else Direction.TO_CLIENT
        position, offset = self._position, self._offsets[direction]
        self._position += len(said.data) or 1
        self._offsets[direction] += len(said.data) + said.missing
        if len(self._turns) == _MOST_CHUNKS:
            self._end = min(self._end, position)
        if self._position > self._start and position < self._end:
            skipped = max(self._start - position, 0)
            data = bytearray(said.data[skipped : self._end - position])
            self._add(_Turn(said.timestamp, direction, offset + skipped, data, said.missing))
        self.is_full = self._position > self._end
        return not self.is_full

    def stream(self) -> Stream:
        chunks = [
            Chunk(
                timestamp=times.to_datetime(times.parse(turn.timestamp)),
                direction=turn.direction,
                offset=turn.offset,
                data=base64.b64encode(turn.data).decode(),
                missing=turn.missing,
            )
            for turn in self._turns
        ]
        return Stream(items=chunks, next=write_cursor(self._end) if self.is_full else None)

    def _add(self, turn: _Turn) -> None:
        last = self._turns[-1] if self._turns and self._joins else None
        if last and last.direction is turn.direction and last.data and turn.data:
            last.data += turn.data
        else:
            self._turns.append(turn)
