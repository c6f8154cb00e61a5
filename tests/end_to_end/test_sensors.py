"""The server's side of enrolment and of an agent's calls. tests/services has the real agent."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

RULE = 'alert udp any any -> any any (content:"ping"; sid:%d;)'


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def enrol(appliance, token, name):
    """The answer, and a client that has the new credential."""
    agent, credential = appliance.client(None), secrets.token_urlsafe(32)
    agent.headers.update(bearer(credential))
    body = {"name": name, "credential": credential}
    return agent.post("/agent/enrolment", json=body, headers=bearer(token)), agent


@pytest.fixture
def api(shared_appliance):
    return shared_appliance.client()


@pytest.fixture
def running(shared_appliance):
    def running(name):
        answer, agent = enrol(shared_appliance, shared_appliance.token(), name)
        answer.raise_for_status()
        agent.put("/agent/status", json={"engine": "running"}).raise_for_status()
        return agent

    return running


def test_a_token_enrols_as_many_as_it_was_made_for_and_does_nothing_else(shared_appliance, api):
    token = api.post("/enrolment-tokens", json={"uses": 2}).json()["token"]
    assert api.get("/sensors", headers=bearer(token)).status_code == 401
    names = ["one", "one", "../one", "two", "three"]
    answers = [enrol(shared_appliance, token, name)[0].status_code for name in names]
    assert answers == [204, 409, 422, 204, 401]

    withdrawn = api.post("/enrolment-tokens").json()["token"]
    api.delete("/enrolment-tokens").raise_for_status()
    for useless in (withdrawn, shared_appliance.token("analyst")):
        assert enrol(shared_appliance, useless, "three")[0].status_code == 401
    first = api.get("/sensors", params={"limit": 1}).json()
    rest = api.get("/sensors", params={"cursor": first["next"]}).json()
    assert first["items"][0]["name"] < rest["items"][0]["name"]
    assert len(rest["items"]) + 1 == first["total"]


def test_a_credential_opens_only_the_agents_routes_until_it_is_revoked(api, running):
    agent = running("revoked")
    assert [agent.get(path).status_code for path in ("/agent/orders", "/events")] == [200, 401]
    api.delete("/sensors/revoked").raise_for_status()
    refusal = agent.put("/agent/status", json={"engine": "running"})
    assert (refusal.status_code, refusal.json()["revoked"]) == (403, True)
    assert api.get("/sensors/revoked").status_code == 404
    assert running("revoked").get("/agent/orders").is_success


def test_a_change_of_rules_ends_a_long_poll(api, running):
    agent = running("waiting")
    before = agent.get("/agent/orders").json()
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(agent.get, "/agent/orders", params={"known": before["tag"], "wait": 60})
        api.post("/rules", json={"text": RULE % 1}).raise_for_status()
        number = poll.result(30).json()["ruleset"]["number"]
    assert number == before["ruleset"]["number"] + 1
    assert agent.get(f"/agent/rulesets/{number}").json()["files"]["local.rules"] == RULE % 1 + "\n"
    assert api.get("/sensors/waiting").json()["ruleset"] == {"wanted": number, "running": None}


def test_what_a_sensor_says_is_cut_to_size(api, running):
    deep = {"x": 1}
    for _ in range(100):
        deep = {"x": deep}
    counters = {"deep": deep, "odd\ud800": float("nan"), "huge": 10**30, "wide": [0] * 200_000}
    status = {"engine": "running", "problems": ["\x1b[2J\n\ud800" + "x" * 5000] * 100}
    body = json.dumps(status | {"counters": counters, "interfaces": ["a"] * 1000})
    agent, kind = running("wordy"), {"Content-Type": "application/json"}
    agent.put("/agent/status", content=body, headers=kind).raise_for_status()

    sensor = api.get("/sensors/wordy").json()
    assert (sensor["state"], len(sensor["problem"])) == ("degraded", 1000)
    assert sensor["problem"].isprintable()
    assert (sensor["counters"]["odd "], sensor["counters"]["huge"]) == (None, None)
    assert len(sensor["counters"]["wide"]) < 100_000
    assert len(sensor["interfaces"]) == 64
    assert agent.put("/agent/status", content=" " * 5_000_000, headers=kind).status_code == 413


def test_only_the_sensor_that_was_asked_can_answer_and_only_with_a_pcap(
    api, running, sample, eventually
):
    asked, other = running("asked"), running("other")
    with ThreadPoolExecutor() as pool:
        for content, status in ((sample, 200), (b"<html>", 502)):
            answer = pool.submit(api.get, "/sensors/asked/flows/7/packets?from=1970-01-01T00:00:01")
            [request] = eventually(lambda: asked.get("/agent/orders").json()["packets"])
            assert (request["flow_id"], request["start"], request["end"]) == (7, 1_000_000, None)
            assert other.get("/agent/orders").json()["packets"] == []
            assert other.put(f"/agent/packets/{request['id']}", content=sample).status_code == 404
            asked.put(f"/agent/packets/{request['id']}", content=content)
            assert answer.result().status_code == status
            assert (answer.result().content == content) == (status == 200)


def test_after_a_restart_a_sensor_is_silent_and_the_shared_secret_enrols(appliance):
    _, agent = enrol(appliance, appliance.token(), "edge")
    agent.put("/agent/status", json={"engine": "running", "ruleset": 1}).raise_for_status()
    appliance.stop()
    appliance.start("--enrolment-secret", secret := secrets.token_hex(16))

    api = appliance.client()
    sensor = api.get("/sensors/edge").json()
    assert (sensor["state"], sensor["ruleset"]) == ("silent", {"wanted": 1, "running": 1})
    assert api.get("/sensors/edge/flows/1/packets").status_code == 503
    assert enrol(appliance, secret[:-1], "second")[0].status_code == 401
    assert enrol(appliance, secret, "second")[0].status_code == 204
