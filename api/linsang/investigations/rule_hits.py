"""The rules that fired in an analysis, and how that differs from the analysis before."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from linsang.investigations.schemas import Difference, RuleHits
from linsang_ingest.query import find_fields
from linsang_ingest.sources import Batch, Source
from linsang_ingest.stores import Selection, Store

_MOST_RULES = 10_000


class _Alert(msgspec.Struct):
    signature_id: int
    signature: str = ""
    severity: int | None = None


class _Record(msgspec.Struct):
    alert: _Alert


_decode = msgspec.json.Decoder(_Record).decode


class Signatures:
    """Learns the rules' names from the records on their way to the store, which saves a search
    for each. The counts are the store's."""

    def __init__(self) -> None:
        self._seen: dict[int, _Alert] = {}

    def watching(self, source: Source) -> Source:
        return _Watched(source, self._seen)

    def hits(
        self, store: Store, investigation: str, before: Sequence[RuleHits] | None
    ) -> list[RuleHits]:
        """The gravest first, and of those the commonest. Includes rules that fire no more."""
        earlier = {hit.sid: hit for hit in before or () if hit.alerts}
        hits = {
            sid: hit.model_copy(update={"alerts": 0, "alerts_before": hit.alerts})
            for sid, hit in earlier.items()
        }
        ranking = store.top(Selection(investigation), find_fields("sid"), _MOST_RULES)
        for value, alerts in ranking.values:
            sid = int(value)
            rule = self._seen.get(sid, _Alert(sid))
            alerts_before = earlier[sid].alerts if sid in earlier else 0
            hits[sid] = RuleHits(
                sid=sid,
                signature=rule.signature,
                severity=rule.severity,
                alerts=alerts,
                alerts_before=None if before is None else alerts_before,
            )
        return sorted(hits.values(), key=lambda hit: (hit.severity or 255, -hit.alerts, hit.sid))


def difference(hits: Sequence[RuleHits]) -> Difference:
    changes = [hit.alerts - (hit.alerts_before or 0) for hit in hits]
    return Difference(
        gained=sum(change for change in changes if change > 0),
        lost=-sum(change for change in changes if change < 0),
        rules=sum(change != 0 for change in changes),
    )


class _Watched:
    def __init__(self, source: Source, seen: dict[int, _Alert]) -> None:
        self.name = source.name
        self._source = source
        self._seen = seen

    def batches(self, position: str | None) -> Iterator[Batch]:
        for batch in self._source.batches(position):
            for line in batch.lines:
                if b'"signature_id"' in line and len(self._seen) < 10 * _MOST_RULES:
                    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                        alert = _decode(line).alert
                        self._seen.setdefault(alert.signature_id, alert)
            yield batch
