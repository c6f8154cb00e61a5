import csv
import io
import json
from datetime import datetime

import pytest


@pytest.fixture(scope="module")
def api(shared_appliance):
    return shared_appliance.client()


@pytest.fixture(scope="module")
def case(api, finished):
    investigation = finished(api, api.post("/investigations/sample").json()["id"])
    assert investigation["state"] == "done", investigation["error"]
    return investigation


@pytest.fixture(scope="module")
def ask(api, case):
    def ask(path, **parameters):
        return api.get(path, params={"investigation": case["id"]} | parameters).json()

    return ask


def test_the_sample_sets_off_every_starter_rule(api, case, ask):
    starter = api.get("/rules", params={"origin": "starter"}).json()["items"]
    fired = ask("/events/top", field="sid", limit=100)["items"]
    assert {item["value"] for item in fired} == {rule["sid"] for rule in starter}
    assert (case["rules_loaded"], case["rules_failed"], case["warnings"]) == (len(starter), 0, [])
    severities = ask("/events/top", field="alert.severity")["items"]
    assert {item["value"] for item in severities} == {1, 2, 3}


def test_ordinary_work_in_the_sample_raises_no_alert(ask):
    bystanders = "ip:(10.0.20.14 or 10.0.20.31)"
    assert ask("/events", q=bystanders)["total"] > 100
    assert ask("/events", q=f"event_type:alert {bystanders}")["total"] == 0


def test_the_counts_are_those_of_the_searchable_events(case, ask):
    assert set(case["counts"]) == {"alert", "flow", "http", "dns", "tls", "fileinfo"}
    for event_type, count in case["counts"].items():
        assert ask("/events", q=f"event_type:{event_type}", limit=0)["total"] == count


def test_an_alert_has_its_evidence_and_leads_to_its_flow(ask):
    [alert] = ask("/events", q='alert.signature:"path traversal"')["items"]
    assert "../../etc/passwd" in alert["payload_printable"]
    assert f"sid:{alert['alert']['signature_id']};" in alert["alert"]["rule"]
    for query in (f"flow_id:{alert['flow_id']}", alert["community_id"]):
        related = ask("/events", q=query)["items"]
        assert {event["event_type"] for event in related} == {"alert", "http", "fileinfo", "flow"}
    assert ask("/events", q=f"linsang.id:{alert['linsang']['id']}")["items"] == [alert]


def test_every_field_that_the_engine_logs_can_be_searched(api, ask):
    def names(value, path):
        if isinstance(value, dict):
            return {name for key in value for name in names(value[key], [*path, key])}
        if isinstance(value, list):
            return {name for item in value for name in names(item, path)}
        return {".".join(path)}

    known = {field["name"] for field in api.get("/fields").json()["items"]}
    assert names(ask("/events", limit=10_000)["items"], []) - known == set()


def test_following_the_cursor_gives_every_event_once_newest_first(case, ask):
    pages = [ask("/events", limit=700)]
    while pages[-1]["next"]:
        pages.append(ask("/events", limit=700, cursor=pages[-1]["next"]))
    events = [event for page in pages for event in page["items"]]
    assert len({e["linsang"]["id"] for e in events}) == len(events) == sum(case["counts"].values())
    assert events == sorted(events, key=lambda event: event["timestamp"], reverse=True)


def test_a_time_pasted_from_an_event_into_a_url_finds_it(api, case, ask):
    [event] = ask("/events", q="event_type:alert", limit=1)["items"]
    time = event["timestamp"]
    found = api.get(f"/events?investigation={case['id']}&from={time}&to={time}").json()
    assert event in found["items"]
    assert {other["timestamp"] for other in found["items"]} == {time}


def test_a_histogram_accounts_for_every_match_on_a_steady_axis(case, ask):
    alerts = ask("/events/histogram", q="event_type:alert", by="alert.severity", buckets=12)
    everything = ask("/events/histogram", buckets=12)
    assert sum(sum(series["counts"]) for series in alerts["series"]) == case["counts"]["alert"]
    assert {series["value"] for series in alerts["series"]} == {1, 2, 3}
    assert (alerts["start"], alerts["end"]) == (everything["start"], everything["end"])
    length = datetime.fromisoformat(alerts["end"]) - datetime.fromisoformat(alerts["start"])
    [series] = everything["series"]
    assert len(series["counts"]) * everything["interval_seconds"] == length.total_seconds()


def test_a_histogram_of_all_time_is_still_small(case, ask):
    period = {"from": "0001-01-01", "to": "9999-12-31"}
    [series] = ask("/events/histogram", buckets=10, **period)["series"]
    assert len(series["counts"]) <= 11
    assert sum(series["counts"]) == sum(case["counts"].values())


@pytest.mark.usefixtures("case")
def test_an_investigation_stays_out_of_live_data(api):
    assert api.get("/events").json() == {"total": 0, "items": [], "next": None}
    assert api.get("/events/histogram").json()["series"] == []


def test_an_unknown_field_is_a_400_with_a_suggestion(ask):
    problem = ask("/events", q="port:80 src_pi:10.0.0.1")
    assert (problem["status"], problem["column"], problem["suggestion"]) == (400, 9, "src_ip")
    assert "src_ip" in problem["detail"]


@pytest.mark.parametrize(
    ("path", "parameters", "status"),
    [
        ("/events", {"investigation": "../live"}, 404),
        ("/events", {"from": "noon"}, 400),
        ("/events", {"from": "2025-01-02", "to": "2025-01-01"}, 400),
        ("/events", {"cursor": "x"}, 400),
        ("/events/top", {"field": "raw"}, 400),
        ("/events/histogram", {"by": "ip"}, 400),
        ("/events/groups", {"q": "dns"}, 400),
        ("/events/groups", {"q": "| groupby ip"}, 400),
        ("/events/groups", {"q": "| groupby proto", "cursor": "-1"}, 400),
        ("/events/export", {"format": "csv", "columns": "src_pi"}, 400),
    ],
)
def test_a_bad_parameter_is_refused(ask, path, parameters, status):
    assert ask(path, **parameters)["status"] == status


def test_a_very_long_list_of_alternatives_is_searched(ask):
    assert ask("/events", q=f"port:({' or '.join(map(str, range(2000, 4445)))})")["total"] > 0


def test_a_pasted_hash_or_name_finds_its_file(ask):
    [record] = ask("/events", q="fileinfo.sha256:*", limit=1)["items"]
    file = record["fileinfo"]
    for pasted in (file["md5"], file["sha1"], file["sha256"].upper(), file["filename"]):
        assert record in ask("/events", q=pasted, limit=10_000)["items"]


def test_ecs_names_find_what_eve_names_do(ask):
    ecs = ask("/events", q="source.ip:10.0.0.0/8 destination.port:53 dns.question.type:A")
    assert ecs == ask("/events", q="src_ip:10.0.0.0/8 dest_port:53 dns.rrtype:A")
    assert ecs["total"] > 0


def test_groupby_accounts_for_every_match(case, ask):
    q = "event_type:(flow or alert) | groupby event_type, destination.port"
    first = ask("/events/groups", q=q, limit=3)
    groups = first["items"] + ask("/events/groups", q=q, cursor=first["next"])["items"]
    assert (first["fields"], first["total"]) == (["event_type", "dest_port"], len(groups))
    assert sum(group["count"] for group in groups) == ask("/events", q=q)["total"]
    assert ask("/events", q=q)["total"] == case["counts"]["flow"] + case["counts"]["alert"]


def test_an_export_holds_every_match(api, case, ask):
    params = {"investigation": case["id"], "q": "event_type:dns"}
    lines = api.get("/events/export", params=params).content.splitlines()
    assert list(map(json.loads, lines)) == ask("/events", q="event_type:dns", limit=10_000)["items"]


def test_cells_stay_text_in_a_spreadsheet(api, investigate):
    urls = ["=cmd|' /C calc'!A0", " @SUM(1)", "-2+3", "\t=1", '/a;=1,"b"\r\né']
    log = "".join(
        json.dumps(
            {"timestamp": "2024-05-01T12:00:00Z", "event_type": "http", "flow_id": 2**50 + n}
            | {"dest_port": 80, "http": {"url": url}}
        )
        + "\n"
        for n, url in enumerate(urls)
    )
    params = {"format": "csv", "columns": "http.url,port,flow_id", "order": "asc"}
    params["investigation"] = investigate(api, log.encode(), "eve.json")["id"]
    text = api.get("/events/export", params=params).content.decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text, newline=""))
    assert header == ["http.url", "src_port", "dest_port", "flow_id"]
    assert [row[0] for row in rows] == [*(f"'{url}" for url in urls[:-1]), urls[-1]]
    assert rows[0][1:] == ["", "80", f"'{2**50}"]


def test_a_search_is_saved_for_everyone(api, shared_appliance):
    new = {"name": " Web ", "query": "port:80", "columns": ["url.domain"]}
    saved = api.post("/searches", json=new).json()
    assert (saved["name"], saved["columns"]) == ("Web", ["http.hostname"])
    assert api.post("/searches", json=new).status_code == 409
    faulty = api.post("/searches", json={"name": "Other", "query": "prot:80"}).json()
    assert (faulty["status"], faulty["column"]) == (400, 1)

    changed = api.put(f"/searches/{saved['id']}", json=new | {"query": "port:81"}).json()
    assert changed == saved | {"query": "port:81"}
    assert shared_appliance.client("viewer").get("/searches").json()["items"] == [changed]
    assert api.delete(f"/searches/{saved['id']}").status_code == 204
    assert api.post("/searches", json=new).json()["id"] != saved["id"]
