"""Walks the OpenAPI document, so that a new route is held to its `x-role` without an edit here."""

import re

import pytest

ROLES = ["viewer", "analyst", "admin"]
OPEN_TO_ALL = {"GET /health", "GET /setup", "POST /setup", "POST /session"}
# Takes an admin's token, in exchange for a sensor's own credential.
ENROLMENT = "POST /agent/enrolment"
# The only changes that a viewer may make: to their own account.
A_VIEWERS_OWN = {"DELETE /session", "PUT /session/password", "POST /tokens", "DELETE /tokens/{id}"}
PASSWORD = "a long password"


@pytest.fixture(scope="module")
def operations(shared_appliance):
    paths = shared_appliance.client(None).get("/openapi.json").json()["paths"]
    return {
        f"{method.upper()} {path.removeprefix('/api/v1')}": operation
        for path in paths
        for method, operation in paths[path].items()
    }


@pytest.fixture(scope="module")
def users(shared_appliance):
    admin = shared_appliance.client()
    for role in reversed(ROLES):
        new = {"username": role, "password": PASSWORD, "role": role}
        assert admin.post("/users", json=new).status_code == 201


def signed_in(appliance, role):
    browser = appliance.client(None)
    session = browser.post("/session", json={"username": role, "password": PASSWORD}).json()
    browser.headers["X-CSRF-Token"] = session["csrf_token"]
    return browser


def status(client, route, **options):
    method, path = route.split()
    # As a stream, since some answers never end.
    with client.stream(method, re.sub("{.*?}", "999", path), **options) as response:
        return response.status_code


def test_only_the_known_few_are_open_and_a_viewer_changes_nothing_of_others(operations):
    def needing(role):
        return {route for route, operation in operations.items() if operation["x-role"] == role}

    assert needing("none") == OPEN_TO_ALL
    assert {route for route in needing("viewer") if not route.startswith("GET")} == A_VIEWERS_OWN
    assert needing("agent") | {ENROLMENT} >= {route for route in operations if " /agent/" in route}
    assert {route for route in operations if re.search(" /(users|audit)", route)} <= needing(
        "admin"
    )


@pytest.mark.parametrize(
    "headers", [{}, {"Authorization": "Bearer guess"}, {"Cookie": "linsang_session=guess"}]
)
def test_every_other_route_refuses_a_stranger(shared_appliance, operations, headers):
    stranger = shared_appliance.client(None)
    let_in = {route for route in operations if status(stranger, route, headers=headers) != 401}
    assert let_in == OPEN_TO_ALL


@pytest.mark.parametrize("credential", ["token", "session"])
@pytest.mark.parametrize("role", ROLES)
def test_a_route_admits_exactly_those_with_its_role(
    shared_appliance, operations, users, role, credential
):
    client = (
        shared_appliance.client(role)
        if credential == "token"
        else signed_in(shared_appliance, role)
    )
    held = ["none", *ROLES[: ROLES.index(role) + 1]]
    for route in sorted(operations, key=lambda route: route == "DELETE /session"):
        if route != ENROLMENT or role != "admin":
            operation, answer = operations[route], status(client, route)
            schemes = [name for way in operation.get("security", []) for name in way]
            admitted = operation["x-role"] in held and credential in (schemes or [credential])
            assert (answer not in (401, 403)) == admitted, (route, answer)
            assert answer != 500, route


def test_a_cookie_alone_changes_nothing(shared_appliance, operations, users):
    forged = signed_in(shared_appliance, "admin")
    del forged.headers["X-CSRF-Token"]
    for route in operations.keys() - OPEN_TO_ALL:
        if not route.startswith("GET"):
            assert status(forged, route) in (401, 403), route


def test_every_refused_change_is_in_the_audit_log(shared_appliance, operations):
    viewer, admin = shared_appliance.client("viewer"), shared_appliance.client()
    for route, operation in operations.items():
        if not route.startswith("GET") and operation["x-role"] in ("analyst", "admin"):
            status(viewer, route)
            [entry] = admin.get("/audit", params={"limit": 1}).json()["items"]
            recorded = entry["actor"], entry["action"], entry["outcome"]
            assert recorded == ("test-viewer", operation["operationId"], "denied")
