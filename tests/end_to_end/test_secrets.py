"""What is secret stays so, and what is too much is refused by name."""

import base64
import socket

import pytest

from linsang.events import marks

from .live import SCAN, SCANNER, SERVER, alert, arrive_embedded

SECRET = "hunter2"
ENCODED = base64.b64encode(SECRET.encode()).decode()
PAYLOAD = {"payload": ENCODED, "payload_printable": SECRET, "packet": ENCODED}
SECRETS = [
    {"event_type": "ftp", "ftp": {"command": "pass", "command_data": SECRET}},
    {"event_type": "pop3", "pop3": {"request": {"command": "APOP", "args": ["ada", SECRET]}}},
    {"event_type": "mqtt", "mqtt": {"connect": {"username": "ada", "password": SECRET}}},
    {"event_type": "snmp", "snmp": {"community": SECRET}},
    {"app_proto": "ftp", "linsang": {"matches": [{"bytes": ENCODED}]}} | PAYLOAD,
]
HARMLESS = [
    {"event_type": "ftp", "ftp": {"command": "RETR", "command_data": "plans.txt"}},
    {"app_proto": "http", "payload_printable": "GET /plans.txt"},
]
GROUP = {"sid": SCAN, "src_ip": SCANNER, "dest_ip": SERVER}


@pytest.fixture(scope="module")
def roles(shared_appliance):
    records = [alert(n, flow_id=1, **members) for n, members in enumerate(HARMLESS + SECRETS)]
    arrive_embedded(shared_appliance, records)
    analyst = shared_appliance.client("analyst")
    analyst.post("/alerts/actions", json={"kind": "escalate", "groups": [GROUP]}).raise_for_status()
    return shared_appliance.client("viewer"), analyst


@pytest.mark.parametrize(
    ("path", "params"),
    [
        ("/events", {}),
        ("/events/export", {}),
        ("/events/export", {"format": "csv", "columns": "ftp.command_data,snmp.community"}),
        ("/events/stream", {"seconds": 0}),
        ("/events/top", {"field": "ftp.command_data"}),
        ("/events/histogram", {"by": "ftp.command_data"}),
        ("/events/groups", {"q": "| groupby payload_printable"}),
        ("/alerts/group", GROUP | {"state": "escalated"}),
    ],
)
def test_a_viewer_sees_all_but_the_passwords(roles, path, params):
    headers = {"Last-Event-ID": marks.write({})}
    viewers, analysts = (api.get(path, params=params, headers=headers).text for api in roles)
    assert SECRET in analysts
    assert (SECRET in viewers, ENCODED in viewers, "plans.txt" in viewers) == (False, False, True)


def test_a_viewer_cannot_search_them_out(roles):
    def totals(query):
        return [api.get("/events", params={"q": query}).json().get("total", "no") for api in roles]

    for query in (
        "hunt",
        "ftp.command_data:h*",
        "pop3.request.args:h*",
        "linsang.matches.bytes:a*",
    ):
        assert totals(query) == [0, 1], query
    assert totals("-ftp.command_data:h*") == [7, 6]
    assert totals("snmp.community:h*") == totals("zzz OR mqtt.connect.password:h*") == ["no", 1]
    assert totals("snmp.community:*") == totals("ftp.command_data:plans*") == [1, 1]
    refused = roles[0].get("/events/top", params={"field": "snmp.community"})
    assert (refused.status_code, "analyst role" in refused.json()["detail"]) == (403, True)


def test_a_deleted_secret_is_in_no_later_backup(shared_appliance):
    api = shared_appliance.client()
    destination = {"kind": "webhook", "url": "http://127.0.0.1:9/" + "a-secret-path" * 100}
    new = {"name": "Unused", "destination": destination, "health": False}
    id = api.post("/notifications/channels", json=new).raise_for_status().json()["id"]
    assert b"a-secret-path" in api.get("/backup?events=false").content
    api.delete(f"/notifications/channels/{id}").raise_for_status()
    assert b"a-secret-path" not in api.get("/backup?events=false").content


@pytest.mark.parametrize(
    ("route", "role", "status"),
    [
        ("POST /api/v1/rules", None, 401),
        ("POST /api/v1/rules", "viewer", 403),
        ("PUT /api/v1/agent/status", "admin", 401),
    ],
)
def test_a_large_body_is_not_waited_for_from_who_may_not_send_it(
    shared_appliance, route, role, status
):
    token = shared_appliance.token(role) if role else "guess"
    url = shared_appliance.client(None).base_url
    with socket.create_connection((url.host, url.port), timeout=120) as connection:
        connection.sendall(
            f"{route} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {token}\r\n"
            "Content-Type: application/json\r\nContent-Length: 3000000\r\n\r\n".encode()
            + b" " * 70_000
        )
        assert connection.recv(12) == f"HTTP/1.1 {status}".encode()
