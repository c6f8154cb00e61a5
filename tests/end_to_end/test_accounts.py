import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

ADMIN = {"username": "admin", "password": "caf\u00e9 with a long name"}


def set_up(appliance):
    """Returns a client that has the first admin's cookie, and its session."""
    browser = appliance.client(None)
    response = browser.post("/setup", json=ADMIN | {"secret": appliance.setup_secret})
    assert response.status_code == 201, response.text
    return browser, response


def test_the_first_admin_needs_the_secret_which_works_once(appliance):
    stranger, secret = appliance.client(None), appliance.setup_secret
    assert stranger.get("/setup").json() == {"needed": True}
    assert stranger.post("/setup", json=ADMIN | {"secret": "gu\u00e9ss"}).status_code == 403
    weak = stranger.post("/setup", json=ADMIN | {"secret": secret, "password": "short"})
    assert weak.status_code == 422
    assert "at least 8" in weak.json()["detail"]

    browser, response = set_up(appliance)
    assert re.search("HttpOnly.*SameSite=strict", response.headers["set-cookie"])
    assert browser.get("/session").json()["role"] == "admin"
    assert stranger.post("/setup", json=ADMIN | {"secret": secret}).status_code == 409

    appliance.stop()
    appliance.start()
    assert appliance.setup_secret is None
    assert browser.get("/session").status_code == 200


def test_signing_in_and_out(appliance):
    set_up(appliance)
    browser = appliance.client(None)
    wrong = [
        browser.post("/session", json=ADMIN | {key: "nobody"}) for key in ("username", "password")
    ]
    assert [response.status_code for response in wrong] == [401, 401]
    assert wrong[0].json() == wrong[1].json()

    typed = {"username": " Admin ", "password": ADMIN["password"].replace("\u00e9", "e\u0301")}
    session = browser.post("/session", json=typed).json()
    cookies = dict(browser.cookies)
    proof = {"X-CSRF-Token": session["csrf_token"]}
    assert browser.delete("/session", headers=proof).status_code == 204
    browser.cookies = cookies
    assert browser.get("/session").status_code == 401


def test_a_session_changes_nothing_without_its_csrf_token_and_expires(appliance):
    browser, response = set_up(appliance)
    for token, status in (("", 403), ("wrong", 403), (response.json()["csrf_token"], 404)):
        assert browser.delete("/rules/1", headers={"X-CSRF-Token": token}).status_code == status
    assert browser.get("/rules").status_code == 200

    with closing(sqlite3.connect(appliance.data_dir / "linsang.sqlite")) as database, database:
        database.execute("UPDATE sessions SET expires_at = '2020-01-01 00:00:00'")
    assert browser.get("/rules").status_code == 401


def test_no_secret_is_stored_as_it_is(appliance):
    browser, _ = set_up(appliance)
    secrets = [ADMIN["password"], appliance.token(), browser.cookies["linsang_session"]]
    stored = b"".join(path.read_bytes() for path in appliance.data_dir.glob("linsang.sqlite*"))
    assert b"$argon2id$" in stored
    assert [secret for secret in secrets if secret.encode() in stored] == []


def test_a_stranger_cannot_make_the_server_hold_a_large_body(shared_appliance):
    response = shared_appliance.client(None).post("/session", json={"password": "x" * 100_000})
    assert response.status_code == 413


def test_tokens_made_at_once_before_the_first_start_all_work(appliance, tmp_path):
    def create(name):
        return appliance.run("token", "create", name, "--data-dir", tmp_path / "new")

    appliance.stop()
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(create, ["one", "two", "three"]))
    appliance.start("--data-dir", tmp_path / "new")

    for result in results:
        assert re.fullmatch(r"\S+\n", result.stdout), result.stderr
        headers = {"Authorization": f"Bearer {result.stdout.strip()}"}
        assert appliance.client(None).get("/rules", headers=headers).status_code == 200
