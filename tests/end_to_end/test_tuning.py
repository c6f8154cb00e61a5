"""Tuning, variables and rulesets, through the client. Each test starts from the feed, untuned."""

import codecs
import sqlite3
import zipfile
from contextlib import closing

import pytest

from linsang.client import ApiError, Client

from ..publisher import FEED, TUNING, actions, archive, rule, suricata_update


@pytest.fixture(scope="module")
def untuned(shared_appliance, tmp_path_factory):
    path = tmp_path_factory.mktemp("feed") / "acme.tar.gz"
    path.write_bytes(archive(FEED))
    with Client(shared_appliance.url, shared_appliance.token()) as linsang:
        yield linsang, linsang.upload_feed(path, "Acme").ruleset.number


@pytest.fixture
def linsang(untuned):
    linsang, number = untuned
    linsang.roll_back(number)
    return linsang


def running(linsang):
    return linsang.ruleset_text(next(linsang.rulesets()).number)


def tune(linsang, files):
    return linsang.request("PATCH", "/tuning/files", json={"files": files})


def sids(linsang, words="", **filters):
    return [each.sid for each in linsang.rules(words, **{"origin": "feed"} | filters)]


@pytest.mark.parametrize(
    "files",
    [
        {
            "disable.conf": "1:101, 102\nacme-scan.rules\nfilename: */acme-info.rules\n305\n",
            "enable.conf": 'group: acme-s*\nre:"stage two"\nre:stage two"\ngroup:ACME-info\n',
            "drop.conf": "group:acme-malware\nmetadata: Confidence LOW\n103-104\n",
        },
        {
            "disable.conf": "re:.\nre:(\nnonsense\n",
            "enable.conf": "101\n1:102:1\nre:^#\nre:^alert.*Edge\n",
            "drop.conf": "104\n",
            "modify.conf": 're:. ^alert reject\n303 "^reject" "pass"\n',
        },
        {
            "drop.conf": "re:SCAN\n",
            "modify.conf": '202 "^" "#"\n103 "^# " ""\nre:^drop.*sweep "^drop" "alert"\n'
            '203 "alert.*" ""\n302 "sid:302" "sid:9302"\nre:Dropper Dropper Renamed\n'
            're:renamed "(alert)(.*)" "drop\\\\2"\nmetadata-add 106 "owner" "us"\n'
            'modifysid * "^drop(.*)Inside" | "pass${1}Inside"\n',
        },
    ],
)
def test_every_form_of_line_does_what_it_does_in_suricata_update(linsang, files, tmp_path):
    untouched = actions(running(linsang))
    tune(linsang, files)
    theirs = suricata_update(tmp_path, archive(FEED), files)
    assert untouched != actions(running(linsang)) == actions(theirs)


def test_the_files_as_people_save_them_give_the_same_rules(linsang):
    tune(linsang, TUNING)
    clean = running(linsang)
    forms = [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.rstrip().encode("utf-16-be"),
        lambda text: b"# caf\xe9\n \t" + text.replace("\n", " \n\n\t").encode(),
        lambda text: text.replace(' "', ' \\ \n  "').replace(", t", ", \\\n t").encode(),
        lambda text: text.replace("re:", "RE:").replace("group", "Group").encode(),
    ]
    for form in forms:
        parts = [("file", (f"{name.title()}.txt", form(text))) for name, text in TUNING.items()]
        assert linsang.request("POST", "/tuning/import", files=parts)["problems"] == []
        assert running(linsang) == clean
        assert linsang.rule(102).reasons[-1].file == "threshold.config"


def test_a_line_that_cannot_be_applied_is_listed_and_the_others_work(linsang):
    files = {
        "disable.conf": "1:202:1\nre:[\n203\n999999",
        "modify.conf": '301 \u201cSweep\u201d \u201cScan\u201d\n301 "(S)" "\\2"\n301 "Sweep',
        "threshold.config": "\nthreshold gen_id 1, sig_id 102, type limmit, track by_src",
    }
    problems = [(p["file"], p["line"], p["message"]) for p in tune(linsang, files)["problems"]]
    expected = [
        ("disable.conf", 1, "write 1:202"),
        ("disable.conf", 2, "no regular expression"),
        ("modify.conf", 1, "curly quotes"),
        ("modify.conf", 2, "replacement"),
        ("modify.conf", 3, "not closed"),
        ("threshold.config", 2, "limit"),
    ]
    assert [problem[:2] for problem in problems] == [each[:2] for each in expected]
    assert all(each[2] in problem[2] for problem, each in zip(problems, expected, strict=True))
    lines = linsang.request("GET", "/tuning/files")["items"][0]["lines"]
    assert [line["rules"] for line in lines] == [0, 0, 1, 0]
    assert len(linsang.rule(102).reasons) == 1
    with pytest.raises(ApiError, match=r"notes\.txt is none of disable\.conf"):
        linsang.request("POST", "/tuning/import", files={"file": ("notes.txt", b"1")})


def test_adjustments_win_over_the_files_and_suricata_update_agrees_with_the_export(
    linsang, tmp_path
):
    tune(linsang, TUNING | {"modify.conf": 're:Chatter "^alert" "reject"'})
    linsang.disable_rules(203, "It is back # again")
    linsang.enable_rules([202, 302])
    linsang.disable_rules({"q": "heartbleed"})
    linsang.set_action({"classtype": "trojan-activity"}, "alert")
    linsang.set_action(301, "drop")
    linsang.modify_rules(304, 'Inside";', 'In \\; #1"; noalert;')
    linsang.set_threshold(106, count=2, seconds=30)
    ours = actions(running(linsang))
    assert [ours.get(sid) for sid in (203, 202, 302, 102, 301, 304)] == [
        None,
        ("reject", False),
        None,
        ("alert", False),
        ("drop", False),
        ("alert", True),
    ]
    assert linsang.rule(203).why.startswith("Disabled by test-admin on ")

    linsang.export_tuning(tmp_path / "tuning.zip")
    with zipfile.ZipFile(tmp_path / "tuning.zip") as exported:
        files = {name: exported.read(name).decode() for name in exported.namelist()}
    assert "sig_id 106, type limit, track by_src, count 2, seconds 30" in files["threshold.config"]
    assert actions(suricata_update(tmp_path, archive(FEED), files)) == ours
    adjusted = running(linsang)
    for adjustment in linsang.adjustments():
        linsang.remove_adjustment(adjustment.id)
    assert linsang.import_tuning(tmp_path / "tuning.zip").problems == []
    assert running(linsang) == adjusted


def test_all_that_match_takes_in_later_rules_unless_it_went_by_state(linsang):
    lasting = linsang.disable_rules({"q": '"acme info"'})
    assert (lasting.adjustment.rules, lasting.silent) == (3, 1)
    assert linsang.disable_rules({"q": "SCAN", "state": "enabled"}).adjustment.matching is None
    linsang.add_rules(f"{rule(801, 'ACME INFO Later')}\n{rule(802, 'ACME SCAN Later')}")
    assert [linsang.rule(sid).state for sid in (801, 802)] == ["disabled", "enabled"]

    linsang.enable_rules({"q": '"acme info"'})
    assert [each.description for each in linsang.adjustments()] == ["Enabled", "Disabled"]


def test_a_modification_that_breaks_a_rule_or_changes_none_is_refused(linsang):
    newest = next(linsang.rulesets()).number
    with pytest.raises(ApiError, match=r"reject 1 rule.*In rule 202.*content"):
        linsang.modify_rules(202, "content", "contnet")
    with pytest.raises(ApiError, match="would change no rule"):
        linsang.modify_rules(202, "Chatter", "A\\nB", regex=True)
    with pytest.raises(ApiError, match="no regular expression"):
        linsang.modify_rules(202, "(", "", regex=True)
    with pytest.raises(ApiError, match="No rule matches"):
        linsang.disable_rules({"category": "none"})
    assert next(linsang.rulesets()).number == newest


def test_rules_are_found_by_text_traits_state_hits_and_cost(linsang, shared_appliance):
    assert sids(linsang, "\u201cacme scan\u201d -edge -> -gid") == [301, 302, 304]
    assert sids(linsang, "[3:305:1]") == [305]
    assert sids(linsang, category="acme-malware", state="disabled") == [103]
    assert sids(linsang, state="silent") == [104]
    assert sids(linsang, metadata=["deployment", "CONFIDENCE  low"]) == [303]
    facets = linsang.request("GET", "/rules/facets", params={"category": "acme-info", "q": "stage"})
    assert {each["value"]: each["rules"] for each in facets["category"]} == {
        "acme-malware": 2,
        "acme-info": 1,
    }
    assert [(each["label"], each["rules"]) for each in facets["source"]] == [("Acme", 1)]

    # What sensors would have reported.
    with closing(sqlite3.connect(shared_appliance.data_dir / "linsang.sqlite", 60)) as db, db:
        db.executemany(
            "INSERT INTO rule_stats (gid, sid, checks, matches, alerts, cpu_seconds, "
            "first_counted) VALUES (1, ?, 100, 9, ?, ?, '2026-01-01')",
            [(202, 9, 0.5), (301, 2, 4.0)],
        )
    assert sids(linsang, sort="hits", min_hits=1) == [202, 301]
    assert sids(linsang, sort="cost")[:3] == [301, 202, 101]
    assert sids(linsang, category="acme-info", max_hits=0) == [201, 203]


def test_a_threshold_and_a_variable_reach_the_engine(
    linsang, shared_appliance, sample, investigate
):
    def alerts():
        done = investigate(shared_appliance.client(), sample)
        assert done["ruleset_number"] == next(linsang.rulesets()).number
        return len(list(linsang.search("sid:900", investigation=done["id"])))

    text = 'alert http any any -> any $WEB_PORTS (msg:"Web"; flow:to_server; http.method; sid:900;)'
    text = text.replace("method;", 'method; content:"GET";')
    assert "WEB_PORTS" in linsang.validate_rules(text)[0].message
    linsang.set_variable("WEB_PORTS", "80, 8080\n8000:8010", ports=True)
    assert linsang.variables().port_groups == {"WEB_PORTS": "[80,8080,8000:8010]"}
    linsang.add_rules(text)
    assert alerts() > 1
    linsang.set_threshold(900, count=1, seconds=1_000_000, track="by_rule")
    assert alerts() == 1


def test_a_sensor_has_its_own_variables_and_bad_ones_are_refused(linsang, shared_appliance):
    linsang.set_variable("HTTP_PORTS", "8080", sensor="edge")
    ruleset = linsang.set_variable("HOME_NET", "192.0.2.0/24", sensor="edge").ruleset
    assert ruleset.notes == ["HOME_NET on edge: default \u2192 192.0.2.0/24"]
    given = {}
    for name in ("edge", "core"):
        credential = name * 10
        enrolment = {"name": name, "credential": credential}
        shared_appliance.client().post("/agent/enrolment", json=enrolment).raise_for_status()
        with Client(shared_appliance.url, credential) as agent:
            given[name] = agent.request("GET", f"/agent/rulesets/{ruleset.number}")
    assert given["edge"]["address_groups"] == {"HOME_NET": "192.0.2.0/24"}
    assert given["edge"]["port_groups"] == {"HTTP_PORTS": "8080"}
    assert given["core"]["address_groups"] == {
        "HOME_NET": linsang.variables().default_address_groups["HOME_NET"]
    }

    for name, value, sensor, words in [
        ("DNS_SERVERS", "10.0.0.300", None, r"deployed. DNS_SERVERS is not valid: .*10\.0\.0\.300"),
        ("SSH_PORTS", "70000", "edge", "On edge, SSH_PORTS is not valid"),
        ("HOME_NET", "any", "edge", "would reject .* on edge"),
        ("NEW_NET", "10.0.0.1", "edge", "a value for all sensors"),
    ]:
        with pytest.raises(ApiError, match=words):
            linsang.set_variable(name, value, sensor=sensor)


def test_a_rollback_brings_all_back_and_a_restart_changes_nothing(linsang, shared_appliance):
    before = next(linsang.rulesets())
    tune(linsang, TUNING | {"modify.conf": '106 "content" "contnet"'})
    linsang.set_variable("HOME_NET", "192.0.2.0/24")
    added = linsang.add_rules(rule(202, "Ours", rev=3)).ruleset
    tuned = list(linsang.rules())
    assert linsang.rule(106).state == "rejected"

    shared_appliance.stop()
    shared_appliance.start()
    assert next(linsang.rulesets()).number == added
    assert list(linsang.rules()) == tuned

    back = linsang.roll_back(before.number).ruleset
    assert (back.number, back.digest, back.author) == (added + 1, before.digest, "test-admin")
    assert linsang.variables().address_groups == {}
    assert not linsang.roll_back(before.number).deployed
    assert linsang.roll_back(added).deployed
    assert list(linsang.rules()) == tuned
