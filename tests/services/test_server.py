"""`linsang serve` on Elasticsearch, through its API."""

import json

from .pipeline import message
from .servers import free_ports


def test_every_alert_sent_to_kafka_is_found_through_the_api(appliance, pipeline, eve, eventually):
    appliance.stop()
    appliance.start(*pipeline.flags)
    api = appliance.client("viewer")
    pipeline.send([*map(message, eve), (b"junk", None, None)])
    state = {"topic": pipeline.name, "backlog": len(eve) + 1, "dead_letters": 0, "error": None}
    store = {"kind": "elasticsearch", "error": None}
    assert api.get("/pipeline").json() == {"store": store, "kafka": state}

    pipeline.start_indexer()
    eventually(lambda: api.get("/events", params={"limit": 0}).json()["total"] == len(eve))
    found, cursor = [], ""
    while cursor is not None:
        page = api.get("/events", params={"q": "event_type:alert", "limit": 7, "cursor": cursor})
        found += page.json()["items"]
        cursor = page.json()["next"]
    alerts = [record for record in map(json.loads, eve) if record["event_type"] == "alert"]
    assert len(alerts) > 7
    assert sorted(map(json.dumps, found)) == sorted(map(json.dumps, alerts))
    assert api.get("/events", params={"cursor": "e30"}).status_code == 400
    after = state | {"backlog": 0, "dead_letters": 1}
    eventually(lambda: api.get("/pipeline").json()["kafka"] == after)


def test_an_investigation_is_as_it_is_on_the_embedded_store(
    appliance, elasticsearch, new_prefix, sample, investigate, finished
):
    def view(investigation):
        assert investigation["state"] == "done", investigation["error"]
        scope = {"investigation": investigation["id"]}
        events = api.get("/events", params=scope | {"limit": 10_000}).json()["items"]
        return (
            investigation["counts"],
            investigation["warnings"],
            sorted(json.dumps(event | {"linsang": None}) for event in events),
            api.get("/events/histogram", params=scope | {"by": "event_type"}).json(),
            api.get("/events/top", params=scope | {"field": "ip"}).json(),
        )

    api = appliance.client()
    embedded = view(investigate(api, sample))
    prefix = new_prefix()
    appliance.stop()
    appliance.start("--elasticsearch", elasticsearch.url, "--elasticsearch-prefix", prefix)

    investigation = investigate(api, sample)
    assert view(investigation) == embedded
    api.post(f"/investigations/{investigation['id']}/analysis").raise_for_status()
    assert view(finished(api, investigation["id"])) == embedded
    assert len(elasticsearch.request("GET", f"/{prefix}.*/_alias")) == 1
    api.delete(f"/investigations/{investigation['id']}").raise_for_status()
    assert elasticsearch.request("GET", f"/{prefix}.*/_alias") == {}


def test_a_server_whose_services_are_away_starts_and_says_so(appliance, sample, investigate):
    kafka, elasticsearch = (f"127.0.0.1:{port}" for port in free_ports(2))
    appliance.stop()
    url = f"http://someone:hunter2@{elasticsearch}"
    appliance.start("--kafka", kafka, "--elasticsearch", url, healthy=False)
    api = appliance.client()

    reason = f"Cannot reach Elasticsearch at http://{elasticsearch}"
    search, state = api.get("/events"), api.get("/pipeline").json()
    assert (search.status_code, reason in search.json()["detail"]) == (503, True)
    assert reason in state["store"]["error"]
    assert kafka in state["kafka"]["error"]
    assert reason in investigate(api, sample)["error"]
    assert elasticsearch not in api.get("/health").text
    assert "hunter2" not in appliance.log
