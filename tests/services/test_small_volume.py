"""When room runs out, the oldest data goes and ingest continues."""

import os
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from linsang.client.errors import ApiError

from ..browser.console import detail, rows, section
from .appliance import Standalone
from .ledger import metrics
from .traffic import Traffic

VOLUME = 64 << 20
BUDGET = 16 << 20


@pytest.fixture
def sensor(bed, often, store_flags):
    """Elasticsearch's disk is not on the volume, so it gets a budget."""
    data = bed.folder / "data"
    data.mkdir()
    bed.run("mount", "-t", "tmpfs", "-o", f"size={VOLUME}", "tmpfs", data)
    budget = ["--disk-budget", BUDGET >> 20] if store_flags else []
    with closing(Standalone(bed, *often, *store_flags, *budget)) as sensor:
        sensor.wait_for("running")
        yield sensor


@pytest.fixture
def server(sensor):
    return sensor.server


def test_the_oldest_goes_and_escalated_evidence_stays(
    page, client, sensor, bed, store_flags, eventually
):
    def removed(kind):
        return metrics(sensor.api)["storage_removed_bytes_total", kind, cause]

    def patiently(read):
        """A search that meets a write which has found no room fails too, and says so."""

        def attempt():
            try:
                return [read()]
            except ApiError as error:
                if "No space left on device" not in error.detail:
                    raise
                return None

        return eventually(attempt)[0]

    def found(number):
        return patiently(lambda: client.count(f"payload_printable:ping?{number}?=*"))

    def has_stored_up_to(number):
        # The segment that is being written may be the one to go, so a later event will do.
        traffic.ping(1)
        latest = patiently(lambda: list(client.search("sid:1", limit=1)))
        return any(int(alert["payload_printable"].split()[1]) >= number for alert in latest)

    def overfill():
        numbers = traffic.ping(1500, lambda: b"=" + os.urandom(1300))
        eventually(lambda: has_stored_up_to(max(numbers)))
        return removed("events") and removed("events") + removed("packets") > room

    def keeps_first_packet():
        try:
            return b"=first" in patiently(lambda: client.request("GET", f"/flows/{flow}/packets"))
        except ApiError as error:
            if error.status != 404:
                raise
            return False

    cause, room = ("budget", BUDGET) if store_flags else ("disk", VOLUME)
    traffic = Traffic(bed, sensor)
    traffic.ping(1, lambda: b"=first")
    [group] = eventually(client.alerts)
    flow = next(client.search("sid:1"))["flow_id"]
    eventually(keeps_first_packet)
    client.triage("escalate", group)

    # Packets can go only once their segment has ended, which may take more traffic than events do.
    eventually(lambda: overfill() and not keeps_first_packet())
    assert found(0) == 0
    evidence = client.alert_group(group, state="escalated").evidence
    assert [alert["payload_printable"] for alert in evidence.alerts] == ["ping 0 =first"]
    assert b"=first" in client.request("GET", f"/alerts/evidence/{evidence.id}/packets")
    page.goto("/alerts?state=escalated")
    rows(page).first.click()
    expect(detail(page)).to_contain_text("ping 0 =first")

    def console_agrees_with_metrics():
        page.goto("/performance")
        events = section(page, "Storage").get_by_role("row", name="Events").inner_text()
        number, unit = re.search(r"([\d.]+) (k|M)B", events).groups()
        published = metrics(sensor.api)["storage_used_bytes", "events"]
        return float(number) == pytest.approx(published / {"k": 1e3, "M": 1e6}[unit], 0.005, 0.05)

    traffic.ping()
    eventually(console_agrees_with_metrics)
    why = "budget" if store_flags else "the disk was nearly full"
    assert why in client.storage()["warning"]
    assert why in sensor.server.log
    expect(section(page, "Storage")).to_contain_text(why)
    page.goto("about:blank")

    # Something else takes every last byte, again and again. By then the ledger has counted all.
    traffic.balance()
    log = sensor.server.log
    filler = bed.folder / "data/x"
    bed.run("sh", "-c", f"timeout 4 sh -c 'while :; do cat /dev/zero; done' >{filler} 2>&-; :")
    bed.run("rm", filler)
    filled = len(sensor.server.log)
    overfill()
    packets, events = traffic.balance()
    assert packets["dropped"] == 0
    assert events["stored"] + events["lost"] >= traffic.pings
    # Counted as lost: what arrives as Elasticsearch removes its index, and what has to be removed
    # while the traffic itself has left the ledger no room to count it.
    uncounted = "may take removed events for lost" in log + sensor.server.log[filled:]
    assert events["lost"] == 0 or store_flags or uncounted
