"""Users, their tokens, and the audit log."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

PASSWORD = "the first password"
numbers = count()


@pytest.fixture(scope="module")
def admin(shared_appliance):
    admin = shared_appliance.client()
    admin.post("/users", json={"username": "root", "password": PASSWORD, "role": "admin"})
    return admin


@pytest.fixture
def user(admin):
    new = {"username": f"zoë{next(numbers)}", "password": PASSWORD, "role": "analyst"}
    return admin.post("/users", json=new).json()


@pytest.fixture
def sign_in(shared_appliance):
    def sign_in(user, password=PASSWORD, expect=200):
        browser = shared_appliance.client(None)
        answer = browser.post("/session", json={"username": user["username"], "password": password})
        assert answer.status_code == expect, answer.text
        browser.headers["X-CSRF-Token"] = answer.json().get("csrf_token", "")
        return browser if answer.is_success else answer

    return sign_in


@pytest.fixture
def new_token(shared_appliance):
    def new_token(browser, **more):
        made = browser.post("/tokens", json={"name": "script", "role": "analyst"} | more).json()
        script = shared_appliance.client(None)
        script.headers["Authorization"] = f"Bearer {made['token']}"
        return made, script

    return new_token


def test_a_name_is_taken_once_and_must_be_plain_text(admin):
    for name, status in (("ROOT", 409), ("a/b", 422), ("a\u202eb", 422), (" ", 422)):
        new = {"username": name, "password": PASSWORD, "role": "viewer"}
        assert admin.post("/users", json=new).status_code == status


def test_a_lower_role_holds_at_once_for_sessions_and_tokens(admin, user, sign_in, new_token):
    browser = sign_in(user)
    _, script = new_token(browser)
    assert [client.get("/uploads").status_code for client in (browser, script)] == [200, 200]
    admin.patch(f"/users/{user['id']}", json={"role": "viewer"})
    assert [client.get("/uploads").status_code for client in (browser, script)] == [403, 403]


def test_disabling_and_deleting_shut_a_user_out(admin, user, sign_in, new_token):
    browser, path = sign_in(user), f"/users/{user['id']}"
    _, script = new_token(browser)
    admin.patch(path, json={"disabled": True})
    assert "disabled" in script.get("/rules").json()["detail"]
    sign_in(user, expect=403)

    admin.patch(path, json={"disabled": False})
    assert [client.get("/rules").status_code for client in (browser, script)] == [401, 200]
    browser = sign_in(user)
    assert admin.delete(path).status_code == 204
    assert [client.get("/rules").status_code for client in (browser, script)] == [401, 401]


def test_a_new_password_ends_the_other_sessions(shared_appliance, admin, user, sign_in):
    here, elsewhere = sign_in(user), sign_in(user)
    change = {"current_password": "a guess", "new_password": "the second password"}
    assert here.put("/session/password", json=change).status_code == 403
    assert here.put("/session/password", json=change | {"current_password": PASSWORD}).is_success
    assert [client.get("/rules").status_code for client in (here, elsewhere)] == [200, 401]
    sign_in(user, expect=401)

    admin.patch(f"/users/{user['id']}", json={"password": "the third password"})
    assert here.get("/rules").status_code == 401
    sign_in(user, "the third password")

    sign_in(user, shared_appliance.run("user", "reset-password", user["username"]).stdout.strip())
    entry = admin.get("/audit", params={"q": "change_user", "limit": 1}).json()["items"][0]
    assert entry["credential"] == "command_line"


def test_the_last_admin_stays_even_if_two_are_removed_at_once(admin, user):
    [root] = [each for each in admin.get("/users").json()["items"] if each["role"] == "admin"]
    path = f"/users/{root['id']}"
    for change in ({"role": "analyst"}, {"disabled": True}):
        assert admin.patch(path, json=change).status_code == 409
    assert admin.delete(path).status_code == 409

    admin.patch(f"/users/{user['id']}", json={"role": "admin"})
    with ThreadPoolExecutor() as pool:
        answers = pool.map(admin.delete, [path, f"/users/{user['id']}"])
    assert sorted(answer.status_code for answer in answers) == [204, 409]


def test_a_token_shows_its_last_use_and_ends(admin, user, sign_in, new_token, eventually):
    browser = sign_in(user)
    made, script = new_token(browser)
    assert made["last_used_at"] is None
    assert made["expires_at"] > made["created_at"]
    [listed] = script.get("/tokens").json()["items"]
    assert listed["last_used_at"]
    assert "token" not in listed
    assert browser.delete(f"/tokens/{made['id']}").status_code == 204
    assert "revoked" in script.get("/rules").json()["detail"]

    _, brief = new_token(browser, expires_in_days=1e-6)
    eventually(lambda: "expired" in brief.get("/rules").json().get("detail", ""))
    states = [token["state"] for token in browser.get("/tokens").json()["items"]]
    assert states == ["expired", "revoked"]


def test_a_token_leads_to_no_more_than_its_maker_has(shared_appliance, user, sign_in, new_token):
    browser, ownerless = sign_in(user), shared_appliance.client("analyst")
    made, script = new_token(browser)
    assert browser.post("/tokens", json={"name": "x", "role": "admin"}).status_code == 403
    assert script.post("/tokens", json={"name": "x", "role": "viewer"}).status_code == 403
    assert ownerless.get("/tokens").json()["total"] == 0
    for id in (1, made["id"]):
        assert ownerless.delete(f"/tokens/{id}").status_code == 404


def test_guessing_is_stopped_even_with_the_right_password_next(user, sign_in):
    for _ in range(5):
        sign_in(user, "a guess", expect=401)
    assert 0 < int(sign_in(user, expect=429).headers["retry-after"]) <= 600


def test_the_audit_log_says_who_did_what_and_holds_no_secret(admin, user, sign_in, new_token):
    name = user["username"]
    sign_in({"username": "a password in the wrong field"}, expect=401)
    sign_in(user, "a wrong password", expect=401)
    made, script = new_token(sign_in(user))
    script.get("/rules")
    script.post("/rules/validate", json={"text": ""})
    script.delete("/rules/12345")

    log = admin.get("/audit", params={"limit": 6})
    entries = log.json()["items"][::-1]
    assert [(e["actor"], e["action"], e["subject"], e["outcome"]) for e in entries] == [
        ("test-admin", "create_user", f"{name}: role analyst", "done"),
        (None, "sign_in", "an unknown user", "denied"),
        (None, "sign_in", name, "denied"),
        (name, "sign_in", name, "done"),
        (name, "create_token", "script: role analyst", "done"),
        (f"{name}/script", "delete_rule", None, "failed"),
    ]
    last = entries[-1]
    assert (last["address"], last["request"]) == ("127.0.0.1", "DELETE /api/v1/rules/12345")
    assert "password" not in log.text
    assert made["token"] not in log.text
    found = admin.get("/audit", params={"q": f"{name} sign_in", "outcome": "denied"}).json()
    assert found["items"] == [entries[2]]


def test_strangers_cannot_flood_the_audit_log(shared_appliance, admin):
    stranger = shared_appliance.client(None)
    for _ in range(105):
        stranger.post("/investigations/sample")
    assert admin.get("/audit", params={"q": "investigate_sample"}).json()["total"] == 100
