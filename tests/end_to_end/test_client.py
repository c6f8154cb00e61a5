"""The Python client and the commands on top of it."""

import json
import os
import pty
import re
import signal
import ssl
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest
from msgspec import Struct, structs

from linsang.client import AnalysisError, ApiError, Client, UnreachableError

LINSANG = Path(sys.executable).with_name("linsang")
HOSTILE = "\x1b]0;owned\x07\x9b2J\r\n\u202e\x7f[red]"


@pytest.fixture(scope="module")
def client(shared_appliance):
    with Client(shared_appliance.url, shared_appliance.token()) as client:
        yield client


@pytest.fixture
def linsang(shared_appliance):
    access = ["--url", shared_appliance.url, "--token", shared_appliance.token()]
    return lambda *arguments: shared_appliance.run(*arguments, *access)


@pytest.fixture
def capture(tmp_path, sample):
    (tmp_path / "sample.pcap").write_bytes(sample)
    return tmp_path / "sample.pcap"


def write_log(path, urls):
    http = {"timestamp": "2019-05-15T08:00:00.000000+0000", "event_type": "http"}
    path.write_text("".join(json.dumps(http | {"http": {"url": url}}) + "\n" for url in urls))
    return path


def test_a_script_investigates_a_capture_and_tries_a_rule_on_it(client, capture):
    done = client.investigate(capture, name="Tuesday")
    assert done.first_packet.date().isoformat() == "2025-03-11"
    assert done in client.investigations()
    alerts = list(client.search("event_type:alert", investigation=done.id))
    assert len(alerts) == done.counts["alert"] > 0
    assert client.count(investigation=done.id, end=datetime(2020, 1, 1, tzinfo=UTC)) == 0

    rule = 'alert dns any any -> any any (msg:"Any"; dns.query; content:"."; sid:8;)'
    assert client.validate_rules(rule.replace("content", "contnet"))[0].line == 1
    assert client.add_rules(rule).added == 1
    assert [found.sid for found in client.rules("sid:8;")] == [8]
    gained = client.analyse_again(done.id).difference.gained
    assert [(hit.sid, hit.alerts) for hit in client.rule_hits(done.id, changed=True)] == [
        (8, gained)
    ]
    client.delete_rule(8)
    client.delete_investigation(done.id)
    with pytest.raises(ApiError, match="no such investigation"):
        client.investigation(done.id)
    assert client.sensors() == []


def test_a_search_goes_through_all_pages(client, tmp_path):
    urls = [f"/{number}" for number in range(2500)]
    id = client.investigate(write_log(tmp_path / "eve.json", urls)).id
    assert [e["http"]["url"] for e in client.search(investigation=id, order="asc")] == urls
    assert len(list(client.search(investigation=id, limit=1200))) == 1200


def test_a_search_is_grouped_exported_and_saved(client, linsang, tmp_path):
    id = client.investigate(write_log(tmp_path / "eve.json", ["/a", "=b", "/a"])).id
    groups = client.groups("| groupby http.url", investigation=id)
    assert [(group.values, group.count) for group in groups] == [(["/a"], 2), (["=b"], 1)]
    printed = linsang("search", "--investigation", id, "--json", "| groupby http.url").stdout
    assert [json.loads(line)["count"] for line in printed.splitlines()] == [2, 1]

    file = tmp_path / "export"
    client.export(file, "http.url:/a", investigation=id)
    exported = [json.loads(line) for line in file.read_text().splitlines()]
    assert exported == list(client.search("http.url:/a", investigation=id))
    client.export(file, "-http.url:/a", format="csv", columns=["http.url"], investigation=id)
    assert file.read_text("utf-8-sig").splitlines() == ['"http.url"', '"\'=b"']

    saved = client.save_search("Pages", "http.url:*", ["http.url"])
    assert (client.saved_searches(), saved.columns) == ([saved], ["http.url"])
    client.delete_search(saved.id)
    assert client.saved_searches() == []


def test_failures_are_exceptions_that_say_why(client, tmp_path):
    with pytest.raises(ApiError) as refused:
        next(client.search("dest_prot:80"))
    assert (refused.value.status, refused.value.problem["suggestion"]) == (400, "dest_port")
    (tmp_path / "empty").touch()
    with pytest.raises(AnalysisError, match="empty"):
        client.investigate(tmp_path / "empty")


def test_the_models_need_only_fields_that_the_server_publishes(client):
    schemas = client.request("GET", "/openapi.json")["components"]["schemas"]
    published = [
        model
        for model in Struct.__subclasses__()
        if model.__module__.startswith("linsang.client") and model.__name__ in schemas
    ]
    assert {"Investigation", "Rule", "Sensor"} <= {model.__name__ for model in published}
    for model in published:
        required = {field.encode_name for field in structs.fields(model) if field.required}
        assert required <= schemas[model.__name__]["properties"].keys(), model


def test_an_upload_goes_on_over_a_restart_and_in_a_later_call(appliance, tmp_path, sample):
    class BrokenOffError(Exception):
        pass

    def interrupt(stage, share):
        if share > 0.9:
            raise BrokenOffError

    def restart(stage, share):
        shares.append(share)
        if len(shares) == 2:
            appliance.stop(signal.SIGKILL)
            appliance.start()

    path, shares = tmp_path / "large.pcap", []
    path.write_bytes(sample + bytes(100 << 20))
    with Client(appliance.url, appliance.token()) as client:
        with pytest.raises(BrokenOffError):
            client.investigate(path, progress=interrupt)
        made = client.investigate(path, progress=restart, wait=False)
        assert min(shares) > 0.5
        assert (appliance.data_dir / "captures" / made.id).read_bytes() == path.read_bytes()
        appliance.stop()
        with pytest.raises(UnreachableError, match=appliance.url):
            client.count()


def test_the_commands_upload_and_search(linsang, capture, tmp_path):
    done = json.loads(linsang("upload", capture, "--json").stdout)
    search = ["search", "--investigation", done["id"]]
    assert linsang(*search, "--count", "event_type:alert").stdout == f"{done['counts']['alert']}\n"
    line = linsang(*search, "event_type:alert", "Log4j", "--limit", 1).stdout
    assert re.fullmatch(r"2025-03-11T\S+  alert +[\d.:]+ -> [\d.:]+  \d+ .*Log4j.*\n", line)

    mistyped = linsang(*search, "proto:tcp dest_prot:80")
    assert mistyped.returncode == 1
    assert mistyped.stderr.splitlines()[1:] == ["  proto:tcp dest_prot:80", "            ^"]
    (tmp_path / "notes").write_text("Dear analyst")
    refused = linsang("upload", tmp_path / "notes")
    assert (refused.returncode, "seems to be text" in refused.stderr) == (1, True)


def test_wire_text_cannot_steer_the_terminal(client, linsang, tmp_path):
    id = client.investigate(write_log(tmp_path / "eve.json", [HOSTILE])).id
    text, data = (linsang("search", "--investigation", id, *more) for more in ([], ["--json"]))
    assert text.stdout.endswith(r"\u{1b}]0;owned\u{7}\u{9b}2J\u{d}\u{a}\u{202e}\u{7f}[red]" + "\n")
    assert data.stdout[:-1].isprintable()
    assert json.loads(data.stdout)["http"]["url"] == HOSTILE


def test_a_terminal_gets_progress_bars(shared_appliance, capture):
    access = ["--url", shared_appliance.url, "--token", shared_appliance.token()]
    screen, terminal = pty.openpty()
    command, shown = [LINSANG, "upload", capture, *access], b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env={"TERM": "xterm"}):
        os.close(terminal)
        with suppress(OSError):
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    assert re.search(rb"Uploading.*100%.*Events .* alert", shown, re.DOTALL)


def test_importing_the_client_loads_neither_the_server_nor_httpx():
    code = "import sys, linsang.client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "linsang.client" in loaded.split()
    assert not {"httpx", "fastapi", "pydantic", "typer", "linsang_ingest"} & set(loaded.split())


def test_with_a_certificate_all_is_encrypted(shared_appliance, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    serve = ["serve", "--port", "0", "--data-dir", tmp_path / "data"]
    serve += ["--tls-certificate", certificate]
    assert "private key" in shared_appliance.run(*serve).stderr

    with subprocess.Popen([LINSANG, *serve, "--tls-key", key], stdout=subprocess.PIPE) as server:
        try:
            link = re.search(r"(https://\S+)/setup#secret=(\S+)", server.stdout.readline().decode())
            url, secret = link.groups()
            with Client(url, ca=certificate) as client:
                assert client.request("GET", "/setup") == {"needed": True}
            with Client(url) as client, pytest.raises(UnreachableError, match="CERTIFICATE"):
                client.request("GET", "/setup")
            answer = httpx.post(
                f"{url}/api/v1/setup",
                json={"secret": secret, "username": "admin", "password": "a long password"},
                verify=ssl.create_default_context(cafile=certificate),
                trust_env=False,
                timeout=120,
            )
        finally:
            server.terminate()
    assert "Secure" in answer.headers["set-cookie"]
    assert answer.headers["strict-transport-security"] == "max-age=31536000"
    assert "strict-transport-security" not in shared_appliance.client().get("/setup").headers
