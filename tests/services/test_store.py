"""The suite that every store must pass, on Elasticsearch; and what only this store has."""

import shutil
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from linsang_ingest.fields import FIELDS
from linsang_ingest.query import find_fields, parse
from linsang_ingest.services import Connection
from linsang_ingest.sources import Batch
from linsang_ingest.stores import Order, Selection, StoreError, Tally
from linsang_ingest.stores.conftest import batch  # noqa: F401
from linsang_ingest.stores.elasticsearch import ElasticsearchStore
from linsang_ingest.stores.embedded import EmbeddedStore
from linsang_ingest.stores.test_stores import *  # noqa: F403


@pytest.fixture(scope="session")
def open_store(elasticsearch, new_prefix):
    return lambda name=None: ElasticsearchStore(
        Connection(elasticsearch.url, prefix=name or new_prefix())
    )


@pytest.fixture
def named(open_store, new_prefix):
    """A store, and its prefix."""
    prefix = new_prefix()
    with closing(open_store(prefix)) as store:
        yield store, prefix


def test_both_stores_answer_alike_about_the_engines_events(store, eve, tmp_path):
    def answers(store):
        with store.stage("case") as sink:
            yield "tally", sink.append(Batch("eve", eve, range(len(eve)), "end"))
        for query in ("", "event_type:alert", "example -dns", "ip:10.0.20.0/24 port<1024", "php"):
            selection = Selection("case", parse(query))
            results = store.search(selection, Order.DESCENDING, 10_000)
            assert results.total, query
            yield query, (results.total, results.events, store.span(selection))
            yield f"{query} by type", store.histogram(selection, 60_000_000, FIELDS["dest_ip"], 3)
        for name in {*FIELDS, "ip", "port"} - {"timestamp", "flow.start", "flow.end"}:
            yield name, store.top(Selection("case"), find_fields(name), 20)

    with closing(EmbeddedStore(tmp_path)) as embedded:
        assert dict(answers(store)) == dict(answers(embedded))


def test_indices_are_named_for_their_time_and_stats_have_their_own(named, elasticsearch, batch):  # noqa: F811
    store, prefix = named
    late = {"timestamp": "2024-05-02T01:59:59+0200"}
    store.live().append(batch({}, late, {"event_type": "stats", "stats": {"uptime": 1}}))
    assert set(elasticsearch.request("GET", f"/{prefix}.*/_alias")) == {
        f"{prefix}.live.20240501t120000z-21600",
        f"{prefix}.live.20240501t180000z-21600",
        f"{prefix}.stats.20240501t000000z-86400",
        f"{prefix}.positions",
        f"{prefix}.spans",
    }


def test_an_investigation_leaves_no_index_behind(named, elasticsearch):
    store, prefix = named
    elasticsearch.request("PUT", f"/{prefix}.analysis.case.crashed")
    with store.stage("case"), pytest.raises(InterruptedError), store.stage("other"):
        raise InterruptedError
    assert len(elasticsearch.request("GET", f"/{prefix}.*/_alias")) == 1
    store.drop("case")
    assert elasticsearch.request("GET", f"/{prefix}.*/_alias") == {}


def test_a_newer_format_is_refused_and_left_alone(named, elasticsearch):
    store, prefix = named
    path = f"/_index_template/{prefix}.events"
    template = {"index_patterns": [f"{prefix}.live.*"], "_meta": {"linsang_format": 2}}
    elasticsearch.request("PUT", path, json=template)
    with pytest.raises(StoreError, match=r"format 2.*Upgrade"):
        store.search(Selection(), Order.ASCENDING, 1)
    [found] = elasticsearch.request("GET", path)["index_templates"]
    assert found["index_template"]["_meta"] == template["_meta"]


def test_a_record_too_large_for_the_cluster_is_rejected_alone(store, batch):  # noqa: F811
    large = {"unknown": "x" * (3 << 20)}
    records = batch(large, {"unknown": "x" * (11 << 20)}, large, large, large)
    assert store.live().append(records) == Tally({"flow": 4}, rejected=1)
    assert [(r.offset, r.reason[:9]) for r in store.rejected(None, 5)] == [(1, "too_large")]


def test_a_busy_link_gets_shorter_indices_and_a_resent_event_still_meets_its_twin(
    named,
    open_store,
    batch,  # noqa: F811
):
    def at(hours):
        return batch({"timestamp": (now + timedelta(hours=hours)).isoformat()}, start=hours)

    (store, prefix), now = named, datetime.now(UTC)
    store.live().append(at(0))
    store.upkeep.limit_segments(1)
    store.live().append(at(7))
    store.upkeep.limit_segments(1 << 30)
    with closing(open_store(prefix)) as other:
        assert [other.live().append(at(hours)).duplicates for hours in (0, 7, 14)] == [1, 1, 0]
    holdings = sorted(store.upkeep.usage().holdings, key=lambda holding: holding.start)
    assert [holding.name.rpartition("-")[2] for holding in holdings] == ["21600", "300", "21600"]


@pytest.mark.parametrize("mark", ["{free}b", "99.5%", "0.995"])
def test_the_clusters_room_ends_at_its_high_watermark(store, elasticsearch, mark):
    def configure(settings):
        named = {f"cluster.routing.allocation.disk.{key}": value for key, value in settings.items()}
        elasticsearch.request("PUT", "/_cluster/settings", json={"persistent": named})

    whole = store.upkeep.usage().disk
    assert whole.size == shutil.disk_usage(elasticsearch.folder).total
    kept_free = whole.size // 200
    levels = ("low", "high", "flood_stage")
    marks = {f"watermark.{level}": mark.format(free=kept_free) for level in levels}
    settings = marks | {"threshold_enabled": True}
    configure(settings)
    try:
        assert whole.free - store.upkeep.usage().disk.free == pytest.approx(kept_free, rel=0.5)
    finally:
        configure(dict.fromkeys(settings))
