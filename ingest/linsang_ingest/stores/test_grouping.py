"""Groups, scans and the order of arrival. `tests/services` runs this again on Elasticsearch."""

from contextlib import closing

import pytest

from linsang_ingest import addresses, times
from linsang_ingest.fields import named
from linsang_ingest.query import parse
from linsang_ingest.query.tree import EVERYTHING, Arrived, Listed, Not
from linsang_ingest.stores import Group, Order, Selection, StoreError
from linsang_ingest.stores.cancellation import CURRENT, Cancellation

V6 = "fd00:0000:0000:0000:0000:0000:0000:0001"
NOON, NIGHT = "2024-05-01T12:00:00.000001Z", "2024-05-01T23:00:00.000002Z"
SIZES = named("flow.bytes_toserver", "flow.bytes_toclient")


def sized(sent, received):
    return {"flow": {"bytes_toserver": sent, "bytes_toclient": received}}


@pytest.fixture(scope="module")
def grouped(open_store, batch):
    names = {"dns": {"queries": [{"rrname": "a"}, {"rrname": "b"}, {"rrname": "a"}]}}
    with closing(open_store()) as store:
        store.live().append(
            batch(
                {"timestamp": NIGHT, "src_ip": "10.0.0.1", "dest_port": 80} | sized(1, 1),
                {"timestamp": NOON, "src_ip": "10.0.0.1", "dest_port": 80} | sized(2, 50),
                {"timestamp": NOON, "src_ip": V6, "dest_port": 53} | sized(9, 0) | names,
                {"timestamp": NOON},
            )
        )
        yield store


def test_groups_span_segments_and_have_exact_times_and_sums(grouped):
    noon, night = times.parse(NOON), times.parse(NIGHT)
    found = grouped.group(Selection(), named("src_ip", "dest_port"), SIZES)
    assert found.rows == [
        Group(("10.0.0.1", 80), 2, noon, night, (3, 51)),
        Group((V6, 53), 1, noon, noon, (9, 0)),
        Group((None, None), 1, noon, noon, (0, 0)),
    ]
    assert grouped.group(Selection(), named("src_ip"), limit=0).total == found.total == 3
    assert grouped.group(Selection(), named("src_ip"), limit=1).events == 4
    assert grouped.group(Selection("none"), named("src_ip")).total == 0


@pytest.mark.parametrize(
    ("order", "ports"),
    [("latest", [80, 53, None]), (SIZES[0], [53, 80, None]), (SIZES, [80, 53, None])],
)
def test_groups_come_a_page_at_a_time_in_the_order_asked_for(grouped, order, ports):
    pages = [grouped.group(Selection(), named("dest_port"), SIZES, order, 1, n) for n in range(3)]
    assert [row.values[0] for page in pages for row in page.rows] == ports


def test_an_event_counts_once_under_each_value_of_a_repeated_field(grouped):
    rows = grouped.group(Selection(), named("dns.queries.rrname")).rows
    assert [(*row.values, row.count) for row in rows] == [(None, 3), ("a", 1), ("b", 1)]


def test_a_scan_gives_just_the_values_by_time(grouped):
    rows = grouped.scan(Selection(), named("timestamp", "src_ip", "dns.queries.rrname"))
    noon, night = times.parse(NOON), times.parse(NIGHT)
    assert [(time, address, sorted(names)) for time, address, names in rows] == [
        (noon, "10.0.0.1", []),
        (noon, V6, ["a", "b"]),
        (noon, None, []),
        (night, "10.0.0.1", []),
    ]


def test_a_mark_divides_events_by_arrival_and_not_by_time(open_store, batch):
    def ports(condition):
        events = store.search(Selection(condition=condition), Order.ASCENDING, 10).events
        return sorted(event["src_port"] for event in events)

    def event(port, time=NIGHT, **members):
        return {"timestamp": time, "src_port": port, "dest_port": 80} | members

    with closing(open_store()) as store:
        empty = store.mark()
        store.live().append(batch(event(1, src_ip=V6), event(2, src_ip="10.0.0.1"), event(3)))
        mark = store.mark()
        later = event(4, NOON, src_ip=V6), event(5, src_ip=V6), event(6, src_ip="10.0.0.1")
        store.live().append(batch(*later, start=3))
        now = store.mark()

        assert (ports(Arrived(mark)), ports(Not(Arrived(mark)))) == ([1, 2, 3], [4, 5, 6])
        entries = {
            (80, addresses.bounds(V6)[0]): mark,
            (80, addresses.bounds("10.0.0.1")[0]): None,
            (80, None): now,
            **{(port, None): now for port in range(1000, 4000)},
        }
        listed = Listed(named("dest_port", "src_ip"), entries)
        assert (ports(listed), ports(Not(listed))) == ([1, 2, 3, 6], [4, 5])

        arrived = store.arrivals(parse("-src_port:5"), mark, now, 10)
        assert [arrival.event["src_port"] for arrival in arrived] == [4, 6]
        assert len(store.arrivals(EVERYTHING, empty, mark, 10)) == 3
        assert len(store.arrivals(EVERYTHING, empty, now, 2)) == 2


def test_a_caller_who_has_gone_starts_no_more_searches(grouped):
    cancellation = Cancellation()
    token = CURRENT.set(cancellation)
    try:
        assert grouped.span(Selection())
        cancellation.cancel()
        with pytest.raises(StoreError, match="cancelled"):
            grouped.span(Selection())
    finally:
        CURRENT.reset(token)
