"""Adds up what a backtest finds in each investigation and sensor."""

from collections import Counter

from linsang.workbench.schemas import (
    AlertChange,
    Backtest,
    BacktestHit,
    FeedEffect,
    RuleCost,
    TestedTraffic,
)
from linsang_ingest.engine.backtesting import MOST_HOSTS, MOST_SAMPLES, BacktestResult, HostHits

_FIGURES = {"packets", "bytes", "flows", "first_packet", "last_packet", "alerts"}
NO_COST = RuleCost(checks=0, matches=0, cpu_seconds=0)
NO_EFFECT = FeedEffect(gained=0, lost=0, cost_before=NO_COST, rules=[])


def added(
    job: Backtest, traffic: TestedTraffic, found: BacktestResult, before: BacktestResult | None
) -> dict[str, object]:
    """The members of `job` that change. `before` is what the deployed rules found, for a feed."""
    figures = found.model_dump(include=_FIGURES) | {
        "done": True,
        "sources": found.sources.count,
        "destinations": found.destinations.count,
    }
    if before and before.packets != found.packets:
        figures["problem"] = (
            "Its oldest packets gave way during the preview, so some alerts may only seem gained."
        )
    where = {"investigation": traffic.investigation, "sensor": traffic.sensor}
    samples = [BacktestHit.model_validate(hit.model_dump() | where) for hit in found.samples]
    return {
        "traffic": [t.model_copy(update=figures) if t is traffic else t for t in job.traffic],
        "alerts": job.alerts + found.alerts,
        "cost": _cost(job.cost, found),
        "sources": _hosts(job.sources, found.sources.top),
        "destinations": _hosts(job.destinations, found.destinations.top),
        "samples": [*job.samples, *samples][:MOST_SAMPLES],
        "effect": before and _effect(job.effect or NO_EFFECT, before, found),
    }


def _cost(cost: RuleCost, found: BacktestResult) -> RuleCost:
    return RuleCost(
        checks=cost.checks + sum(rule.checks for rule in found.rules),
        matches=cost.matches + sum(rule.matches for rule in found.rules),
        cpu_seconds=cost.cpu_seconds + sum(rule.cpu_seconds for rule in found.rules),
    )


def _hosts(*lists: list[HostHits]) -> list[HostHits]:
    alerts: Counter[str] = Counter()
    for host in (host for hosts in lists for host in hosts):
        alerts[host.address] += host.alerts
    return [HostHits(address=address, alerts=n) for address, n in alerts.most_common(MOST_HOSTS)]


def _effect(effect: FeedEffect, before: BacktestResult, after: BacktestResult) -> FeedEffect:
    old, new = (
        Counter({(rule.gid, rule.sid): rule.alerts for rule in found.rules})
        for found in (before, after)
    )
    messages = {(r.gid, r.sid): r.message for r in (*before.rules, *after.rules) if r.message}
    changes = {(change.gid, change.sid): change for change in effect.rules}
    for gid, sid in (new - old) + (old - new):
        rule = gid, sid
        earlier = changes.get(rule)
        changes[rule] = AlertChange(
            gid=gid,
            sid=sid,
            message=messages.get(rule, ""),
            before=old[rule] + (earlier.before if earlier else 0),
            after=new[rule] + (earlier.after if earlier else 0),
        )
    return FeedEffect(
        gained=effect.gained + (new - old).total(),
        lost=effect.lost + (old - new).total(),
        cost_before=_cost(effect.cost_before, before),
        rules=sorted(changes.values(), key=lambda each: (-abs(each.after - each.before), each.sid)),
    )
