"""Lists and counts the newest ruleset's rules, in memory, with what the sensors have counted."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from http import HTTPStatus
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import select

from linsang.database import Database
from linsang.paging import read_cursor, read_offset, write_cursor
from linsang.problems import ProblemError
from linsang.rule_stats.models import RuleStatsRow
from linsang.rules.outline import Key
from linsang.rules.rulesets import Rulesets
from linsang.rules.rulesets.catalogue import Catalogue
from linsang.rules.schemas import (
    FacetValue,
    Rule,
    RuleDetail,
    RuleFacets,
    RuleFilter,
    RuleOrder,
    RulePage,
)
from linsang.rules.standing import Standing
from linsang.rules.traits import having

_MOST_METADATA = 300
# Nearly every rule has a value of its own for these.
_DATED = ("created_at ", "updated_at ", "reviewed_at ")
_FACETS: dict[str, Callable[[Standing], str | None]] = {
    "state": lambda rule: rule.state,
    "source": lambda rule: rule.entry.file.source,
    "category": lambda rule: rule.entry.file.category,
    "classtype": lambda rule: rule.now.classtype,
    "action": lambda rule: rule.now.action,
}


class _Stats(NamedTuple):
    hits: int = 0
    cpu_seconds: float = 0.0
    checks: int = 0
    last_hit: datetime | None = None


_IDLE = _Stats()


class RuleSearch:
    def __init__(self, database: Database, rulesets: Rulesets) -> None:
        self._database = database
        self._rulesets = rulesets

    def get(self, gid: int, sid: int) -> RuleDetail:
        catalogue = self._rulesets.catalogue
        if (rule := catalogue.rules.get((gid, sid))) is None:
            raise ProblemError(HTTPStatus.NOT_FOUND, f"No rule has gid {gid} and sid {sid}.")
        stats = self._stats([sid]).get((gid, sid), _IDLE)
        return RuleDetail(
            **_described(rule, catalogue, stats),
            original_text=rule.entry.outline.text,
            metadata=list(rule.now.metadata),
            checks=stats.checks,
            reasons=rule.reasons(catalogue.source_name(rule)),
        )

    def page(
        self, wanted: RuleFilter, order: RuleOrder, limit: int, cursor: str | None
    ) -> RulePage:
        catalogue = self._rulesets.catalogue
        found = self.matching(wanted, catalogue)
        total = len(found)
        if order is RuleOrder.SID:
            after = read_cursor(cursor, 2) if cursor else (-1, -1)
            rest = [rule for rule in found if (rule.now.sid, rule.now.gid) > after]
            page = rest[:limit]
            stats = self._stats({rule.now.sid for rule in page})
            following = write_cursor(page[-1].now.sid, page[-1].now.gid) if page else None
        else:
            stats, offset = self._stats(), read_offset(cursor)
            figure = _Stats._fields.index("hits" if order is RuleOrder.HITS else "cpu_seconds")
            found.sort(key=lambda rule: stats.get(rule.now.key, _IDLE)[figure] or 0, reverse=True)
            rest = found[offset:]
            page, following = rest[:limit], write_cursor(offset + limit)
        return RulePage(
            total=total,
            items=[Rule(**_described(r, catalogue, stats.get(r.now.key, _IDLE))) for r in page],
            next=following if 0 < limit < len(rest) else None,
        )

    def facets(self, wanted: RuleFilter) -> RuleFacets:
        catalogue = self._rulesets.catalogue
        rules = self.matching(wanted.model_copy(update=dict.fromkeys(_FACETS)), catalogue)
        chosen = {name: value for name in _FACETS if (value := getattr(wanted, name))}
        names = {source.id: source.name for source in catalogue.state.sources}

        def without(facet: str | None) -> list[Standing]:
            found = rules
            for name, value in chosen.items():
                if name != facet:
                    found = [rule for rule in found if _FACETS[name](rule) == value]
            return found

        facets = {
            name: _counted(Counter(map(value_of, without(name))), names if name == "source" else {})
            for name, value_of in _FACETS.items()
        }
        pairs = Counter(chain.from_iterable(set(rule.now.metadata) for rule in without(None)))
        metadata = _counted(Counter({p: n for p, n in pairs.items() if not p.startswith(_DATED)}))
        return RuleFacets(**facets, metadata=metadata[:_MOST_METADATA])

    def matching(self, wanted: RuleFilter, catalogue: Catalogue) -> list[Standing]:
        """By sid."""
        found: Iterable[Standing] = catalogue.by_sid
        if wanted.state:
            found = [rule for rule in found if rule.state is wanted.state]
        if wanted.action:
            found = [rule for rule in found if rule.now.action == wanted.action.lower()]
        if wanted.min_hits or wanted.max_hits is not None or wanted.min_cpu_seconds:
            stats = self._stats()
            found = [rule for rule in found if _within(wanted, stats.get(rule.now.key, _IDLE))]
        return having(wanted, found)

    def _stats(self, sids: Collection[int] | None = None) -> dict[Key, _Stats]:
        row = RuleStatsRow
        rows = select(row.gid, row.sid, row.alerts, row.cpu_seconds, row.checks, row.last_alert)
        with self._database.read() as db:
            found = db.execute(rows if sids is None else rows.where(row.sid.in_(sids)))
            return {(each.gid, each.sid): _Stats._make(each[2:]) for each in found}


def _within(wanted: RuleFilter, stats: _Stats) -> bool:
    return (
        stats.hits >= (wanted.min_hits or 0)
        and (wanted.max_hits is None or stats.hits <= wanted.max_hits)
        and stats.cpu_seconds >= (wanted.min_cpu_seconds or 0)
    )


def _counted(counts: Counter[Any], labels: dict[str, str] | None = None) -> list[FacetValue]:
    return [
        FacetValue(value=value, label=(labels or {}).get(value, value), rules=rules)
        for value, rules in counts.most_common()
        if value
    ]


def _described(rule: Standing, catalogue: Catalogue, stats: _Stats) -> dict[str, Any]:
    now, file, name = rule.now, rule.entry.file, catalogue.source_name(rule)
    return {
        "gid": now.gid,
        "sid": now.sid,
        "rev": now.rev,
        "message": now.message,
        "text": now.text,
        "action": now.action,
        "state": rule.state,
        "why": rule.why(name),
        "origin": file.origin,
        "source": file.source,
        "source_name": name,
        "category": file.category,
        "classtype": now.classtype,
        "hits": stats.hits,
        "cpu_seconds": stats.cpu_seconds,
        "last_hit": stats.last_hit,
    }
