"""Where EVE records come from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


class OnDemand(Sequence[T]):
    """Works each item out when it is asked for. The engine's own records never need one."""

    def __init__(self, work_out: Callable[[int], T], length: int) -> None:
        self._work_out = work_out
        self._numbers = range(length)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, at: int | slice) -> Any:
        chosen = self._numbers[at]
        return self._work_out(chosen) if isinstance(chosen, int) else [*map(self._work_out, chosen)]


@dataclass(frozen=True)
class Batch:
    """Records as they arrived. They are not parsed here, and need not be valid."""

    source: str
    lines: Sequence[bytes]
    """One record each, holding no line feed."""
    offsets: Sequence[int]
    """Where each line stands in the source. With `source`, it identifies foreign records."""
    position: str
    """Where to go on after this batch. Only its source can read it."""
    identities: Sequence[str] | None = None
    """For each line, a better identity than its offset, holding no line feed."""

    def fallbacks(self) -> Sequence[str]:
        """The identity that each line gets if it has no `linsang.id`."""
        return self.identities or [f"{self.source}-{offset}" for offset in self.offsets]


class Source(Protocol):
    @property
    def name(self) -> str:
        """Stays the same across restarts, and is never reused for other records."""

    def batches(self, position: str | None) -> Iterator[Batch]:
        """The records after `position`, or all of them. A live source never ends."""
