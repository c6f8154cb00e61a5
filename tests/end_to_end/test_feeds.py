"""Feeds, from a publisher on loopback. The first test is the whole move from suricata-update."""

import gzip
import hashlib
import sqlite3
from contextlib import closing

import pytest

from linsang.client import ApiError, Client
from linsang.settings import Settings

from ..publisher import (
    FEED,
    TUNING,
    UPDATED_FEED,
    actions,
    archive,
    publishing,
    rule,
    suricata_update,
)

SECRET = "s3cret-c0de"


@pytest.fixture
def publisher():
    with publishing() as publisher:
        yield publisher


@pytest.fixture
def linsang(shared_appliance):
    with Client(shared_appliance.url, shared_appliance.token()) as linsang:
        first = next(linsang.rulesets()).number
        yield linsang
        for feed in linsang.feeds():
            linsang.delete_feed(feed.id)
        linsang.roll_back(first)
        linsang.set_feed_proxy(None)


def newest(linsang):
    return next(linsang.rulesets())


def test_the_move_from_suricata_update_and_a_feeds_update(
    linsang, publisher, tmp_path, shared_appliance, sample, investigate
):
    publisher.files["/acme.tar.gz"] = archive(FEED)
    feed = linsang.add_feed("Acme", f"{publisher.url}/acme.tar.gz").feed
    for name, text in TUNING.items():
        (tmp_path / name).write_text(text)
    imported = linsang.import_tuning(*(tmp_path / name for name in TUNING))
    theirs = actions(suricata_update(tmp_path / "theirs", archive(FEED), TUNING))
    assert imported.problems == []
    assert actions(linsang.ruleset_text(imported.ruleset.number)) == theirs
    assert {action for action, _ in theirs.values()} == {"alert", "drop", "reject"}

    linsang.disable_rules(301, "Our own scanner")
    before = newest(linsang).totals
    publisher.files["/acme.tar.gz"] = archive(UPDATED_FEED)
    ruleset = linsang.update_feed(feed.id).ruleset
    changes = {(each.kind, each.sid): each for each in linsang.ruleset_changes(ruleset.number)}
    reasons = {
        ("added", 109): "On by default in Acme",
        ("added", 110): "On by default in Acme",
        ("changed", 102): "from rev 1 to 2",
        ("removed", 106): "No longer in Acme",
        ("rejected", 107): "",
        ("rejected", 108): "telepathy",
        ("rejected", 109): "also at line 1 of rules/acme-new.rules",
    }
    assert changes.keys() == reasons.keys()
    assert all(words in changes[key].reason for key, words in reasons.items())
    fault = changes["rejected", 108].fault
    line = UPDATED_FEED[fault.file][fault.line - 1]
    assert line[fault.column - 1 :].startswith("telepathy")

    totals = ruleset.totals
    assert (totals.added, totals.changed, totals.removed, totals.rejected) == (2, 1, 1, 3)
    assert totals.newly_rejected == 3
    assert totals.running == before.running + totals.added - totals.removed
    assert totals.running == len(linsang.ruleset_text(ruleset.number).splitlines())
    assert totals.read == totals.running + totals.disabled + totals.superseded + totals.rejected
    assert totals.read - before.read == 4
    assert (linsang.rule(102).action, linsang.rule(301).state) == ("drop", "disabled")
    id = investigate(shared_appliance.client(), sample)["id"]
    listed = next(iter(linsang.search("sid:110", investigation=id)))
    assert (listed["http"]["hostname"], listed["alert"]["category"]) == (
        "weather.example",
        "Seen by Acme",
    )

    line = linsang.rule(103).reasons[1]
    assert (line.file, line.line, line.text) == ("enable.conf", 2, "re:Old loader")
    setter = linsang.rule(201)
    assert [reason.effect for reason in setter.reasons] == ["enabled", "disabled", "silent"]
    assert setter.why == "Kept on without alerts: rule 104 needs its flowbit acme.1."

    for broken, words in [
        (b"<!doctype html>\n<h1>Under maintenance</h1>", "web page"),
        ((503, {}, b"<h1>Later</h1>"), "HTTP 503"),
        (archive({}), "no file whose name ends in .rules"),
        (archive({"rules/acme.rules": ["# Nothing today"]}), "no rule"),
        (archive({"rules/acme.rules": [rule(1, options="telepathy;")]}), "None of its rules"),
        (archive(FEED)[:-40], "cut short"),
        ((200, {"Content-Length": 9999}, rule(1).encode()), "broke off"),
        (b"", "empty"),
    ]:
        publisher.files["/acme.tar.gz"] = broken
        with pytest.raises(ApiError, match="Acme was not updated"):
            linsang.update_feed(feed.id)
        [stale] = linsang.feeds()
        assert (stale.state, stale.running, newest(linsang)) == ("stale", 10, ruleset)
        assert words in stale.problem
    publisher.files["/acme.tar.gz"] = archive(UPDATED_FEED)
    assert linsang.update_feed(feed.id).feed.state == "current"
    later = linsang.enable_rules(301).ruleset.totals
    assert (later.rejected, later.newly_rejected) == (3, 0)


def test_what_has_not_changed_is_not_fetched_and_a_wrong_checksum_is_refused(linsang, publisher):
    def publish(data, checked=None):
        publisher.files["/a.gz"] = data
        digest = hashlib.sha256(checked or data).hexdigest()
        publisher.files["/a.gz.sha256"] = f"{digest.upper()}  a.gz\n".encode()
        publisher.requests.clear()

    publish(gzip.compress(rule(1).encode()))
    id = linsang.add_feed("A", f"{publisher.url}/a.gz?v=8").feed.id
    assert not linsang.update_feed(id).deployed
    assert [status for _, _, status in publisher.requests] == [200, 304]

    linsang.change_feed(id, checksum="sha256")
    publish(rule(2).encode(), checked=b"another file")
    with pytest.raises(ApiError, match="does not match its sha256"):
        linsang.update_feed(id)
    publish(rule(2).encode())
    assert linsang.update_feed(id).deployed
    assert not linsang.update_feed(id).deployed
    asked = [target for target, _, _ in publisher.requests]
    assert asked == ["/a.gz.sha256?v=8", "/a.gz?v=8", "/a.gz.sha256?v=8"]


def test_secrets_reach_the_publisher_and_nothing_else(linsang, publisher, shared_appliance):
    with publishing() as mirror, publishing() as proxy:
        publisher.files[f"/{SECRET}"] = 302, {"Location": f"{mirror.url}/a?key={SECRET}"}, b""
        mirror.files["/a"] = rule(1).encode()
        url = f"{publisher.url.replace('//', f'//me:{SECRET}@')}/{SECRET}?code={SECRET}"
        added = linsang.add_feed("Paid", url, header=f"X-Key: {SECRET}")
        [(_, first, _)], [(_, second, _)] = publisher.requests, mirror.requests
        assert (first["X-Key"], first["Authorization"][:6]) == (SECRET, "Basic ")
        assert (second["X-Key"], second["Authorization"]) == (None, None)
        assert (added.feed.state, added.feed.address) == ("current", publisher.url)

        linsang.set_feed_proxy(proxy.url.replace("//", f"//me:{SECRET}@"))
        with pytest.raises(ApiError, match="HTTP 404") as refusal:
            linsang.update_feed(added.feed.id)
        [(target, headers, _)] = proxy.requests
        assert target.startswith(publisher.url)
        assert headers["Proxy-Authorization"]
        assert not linsang.request("PATCH", f"/feeds/{added.feed.id}", json={"url": mirror.url})[
            "feed"
        ]["has_header"]

    paths = ("/feeds", "/feeds/proxy", "/audit", "/rulesets", "/rules", "/rules/1")
    said = [linsang.request("GET", path) for path in paths]
    assert SECRET not in f"{said} {refusal.value} {shared_appliance.log}"
    with (
        Client(shared_appliance.url, shared_appliance.token("analyst")) as analyst,
        pytest.raises(ApiError, match="admin role"),
    ):
        analyst.add_feed("Mine", publisher.url)


def test_a_feed_is_disabled_removed_and_brought_back_by_a_rollback(linsang, publisher, tmp_path):
    path = tmp_path / "ours.txt"
    path.write_text(rule(1))
    uploaded = linsang.upload_feed(path)
    path.write_text(f"{rule(1)}\n#{rule(2)}")
    again = linsang.upload_feed(path)
    assert (again.feed.id, again.feed.rules, again.feed.running) == (uploaded.feed.id, 2, 1)
    path.write_text("Dear colleague")
    with pytest.raises(ApiError, match="holds no rule"):
        linsang.upload_feed(path, "A letter")
    path.write_text("bad.example\n" * 10_001 + rule(1))
    with pytest.raises(ApiError, match="is no rule file"):
        linsang.upload_feed(path)

    assert linsang.change_feed(again.feed.id, enabled=False).ruleset.totals.removed == 1
    linsang.delete_feed(again.feed.id)
    assert linsang.feeds() == []
    linsang.roll_back(again.ruleset.number)
    assert [(feed.name, feed.running) for feed in linsang.feeds()] == [("ours.txt", 1)]

    assert linsang.add_feed("Later", publisher.url, fetch=False).feed.next_update_at is None
    assert publisher.requests == []


def test_a_known_feed_is_one_call_and_the_schedule_respects_a_rollback(
    linsang, publisher, shared_appliance, tmp_path, eventually
):
    def restart_when_due(*flags):
        shared_appliance.stop()
        with closing(sqlite3.connect(shared_appliance.data_dir / "linsang.sqlite")) as db, db:
            db.execute("UPDATE feeds SET checked_at = '2020-01-01 00:00:00.000000'")
        shared_appliance.start(*flags)
        eventually(lambda: all(feed.checked_at.year > 2020 for feed in linsang.feeds()))

    assert linsang.known_feeds()[0].key == "et/open"
    (tmp_path / "starter.rules").write_bytes(Settings.starter_rules.read_bytes())
    (tmp_path / "feeds.toml").write_text(
        'format = 1\n[[feeds]]\nkey = "acme/pro"\nname = "Acme Pro"\nvendor = "Acme"\n'
        f'summary = ""\nlicence = ""\nurl = "{publisher.url}/{{secret}}/a.rules"\n'
    )
    restart_when_due("--starter-rules", tmp_path / "starter.rules")
    with pytest.raises(ApiError, match="needs the `secret`"):
        linsang.add_known_feed("acme/pro")
    publisher.files["/code/a.rules"] = rule(1).encode()
    first = linsang.add_known_feed("acme/pro", secret="code")

    publisher.files["/code/a.rules"] = rule(1, rev=2).encode()
    restart_when_due()
    assert (newest(linsang).summary, newest(linsang).author) == (
        "Updated Acme Pro on schedule",
        None,
    )
    linsang.roll_back(first.ruleset.number)
    restart_when_due()
    assert linsang.rule(1).rev == 1
    linsang.update_feed(first.feed.id)
    assert linsang.rule(1).rev == 2
