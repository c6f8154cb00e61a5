import io
import zipfile

import pytest


def rule(sid, rev=1, options='http.host; content:"weather.example";', message="Weather"):
    return f'alert http any any -> any any (msg:"{message}"; {options} sid:{sid}; rev:{rev};)'


def broken(sid, rev=1):
    return rule(sid, rev, 'contnet:"x";')


def add(api, *lines, **more):
    return api.post("/rules", json={"text": "\n".join(lines), **more})


def changes(response):
    assert response.status_code == 201, response.text
    body = response.json()
    return body["added"], body["replaced"], body["unchanged"], [e["line"] for e in body["errors"]]


@pytest.fixture(scope="module")
def api(shared_appliance):
    return shared_appliance.client()


def test_the_next_analysis_uses_a_new_rule_until_it_is_deleted(api, sample, investigate, finished):
    def count(query):
        return api.get("/events", params={"investigation": id, "q": query}).json()["total"]

    assert changes(add(api, rule(100))) == (1, 0, 0, [])
    id = investigate(api, sample)["id"]
    assert count("sid:100") == count("event_type:http http.hostname:weather.example") > 0

    assert api.delete("/rules/100").status_code == 204
    api.post(f"/investigations/{id}/analysis")
    assert finished(api, id)["state"] == "done"
    assert count("sid:100") == 0


def test_validation_points_at_the_faulty_word_and_stores_nothing(api):
    def validate(text):
        return api.post("/rules/validate", json={"text": text}).json()

    assert validate(rule(200)) == {"valid": True, "errors": [], "warnings": []}
    assert api.get("/rules/200").status_code == 404

    result = validate("# A note\r\n  " + broken(200).replace("contnet", "\\ \r\n    contnet"))
    [error] = result["errors"]
    assert (result["valid"], error["line"], error["column"]) == (False, 3, 5)
    assert "content" in error["message"]
    assert not validate("")["valid"]


def test_validation_passes_on_the_engines_fixes_and_warnings(api):
    text = f"{broken(210)}\n\n" + rule(211, options='\n  pcre:"/a+/";')
    result = api.post("/rules/validate", json={"text": text}).json()
    assert [error["fix"] for error in result["errors"]] == [{"length": 7, "text": "content"}]
    assert result["warnings"]
    assert all(each["line"] in (3, 4) and each["code"] for each in result["warnings"])


def test_good_rules_are_stored_and_refused_ones_listed(api):
    assert changes(add(api, rule(300), broken(301), "nonsense", rule(302))) == (2, 0, 0, [2, 3])
    assert [api.get(f"/rules/{sid}").status_code for sid in (300, 301, 302)] == [200, 404, 200]


def test_nothing_is_stored_when_all_are_refused_or_all_are_demanded(api):
    for response in (
        add(api, "", broken(401)),
        add(api, rule(400), broken(401), skip_invalid=False),
    ):
        assert response.status_code == 422
        assert [error["line"] for error in response.json()["errors"]] == [2]
    assert api.get("/rules/400").status_code == 404
    assert "commented out" in add(api, f"# {rule(400)}").json()["detail"]


def test_a_stored_rule_is_replaced_by_any_but_an_older_revision(api):
    assert changes(add(api, rule(500, 2))) == (1, 0, 0, [])
    assert changes(add(api, rule(500, 2), rule(500, 2))) == (0, 0, 2, [])
    assert changes(add(api, rule(500, 2, message="Edited"))) == (0, 1, 0, [])
    assert "rev 2, which is newer" in add(api, rule(500, 1)).json()["detail"]
    assert api.get("/rules/500").json()["message"] == "Edited"


def test_of_one_sid_twice_the_higher_revision_that_works_wins(api):
    response = add(api, rule(600, 1), rule(600, 2), broken(600, 3))
    assert changes(response) == (1, 0, 0, [1, 3])
    assert api.get("/rules/600").json()["rev"] == 2


def test_a_local_rule_stands_in_for_a_starter_rule_across_restarts(appliance):
    api = appliance.client()
    starter = api.get("/rules", params={"origin": "starter"}).json()["items"][0]
    path = f"/rules/{starter['sid']}"
    assert api.delete(path).status_code == 409
    assert changes(add(api, rule(starter["sid"]))) == (0, 1, 0, [])
    appliance.stop()
    appliance.start()
    assert api.get(path).json()["origin"] == "local"
    assert api.delete(path).status_code == 204
    assert api.get(path).json()["text"] == starter["text"]


def test_an_archive_is_imported_with_faults_by_file(api):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        notepad = f"{rule(700, message='Météo')}\r\n#{rule(701)}".encode("utf-16")
        archive.writestr("feed/a.rules", notepad)
        latin = f"{rule(702)}\n{rule(703, message='Météo')}\n{broken(704)}".encode("latin-1")
        archive.writestr("feed/deep/b.rules", latin)
    response = api.post("/rules/import", files={"file": ("feed.bin", packed.getvalue())})

    assert changes(response) == (2, 0, 0, [2, 3])
    assert response.json()["commented"] == 1
    assert {error["file"] for error in response.json()["errors"]} == {"feed/deep/b.rules"}
    assert api.get("/rules/700").json()["text"] == rule(700, message="Météo")


def test_a_capture_sent_as_rules_is_refused(api, sample):
    response = api.post("/rules/import", files={"file": ("a.pcap", sample)})
    assert response.status_code == 422
    assert "binary data" in response.json()["detail"]


def test_rules_are_searched_and_paged(api):
    add(api, *(rule(sid, message=f"Paged 5%_{sid}") for sid in range(800, 805)))
    query = {"q": "5%_ PAGED", "origin": "local", "limit": 3}
    first = api.get("/rules", params=query).json()
    second = api.get("/rules", params=query | {"cursor": first["next"]}).json()
    assert [item["sid"] for item in first["items"] + second["items"]] == list(range(800, 805))
    assert (first["total"], second["next"]) == (5, None)
    assert api.get("/rules", params={"q": "Pa%d"}).json()["total"] == 0
