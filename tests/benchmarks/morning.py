"""Times the inbox and a suppression, on a queue that a live sensor raised, mostly for one scanner.

From the checkout, as root: .venv/bin/python -m tests.benchmarks.morning [RULES] [--alerts N]

RULES is a file or an archive, which the sensor runs as well.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from tests.browser.conftest import ADMIN
from tests.services.appliance import Standalone
from tests.services.bed import Bed
from tests.services.morning import NEIGHBOUR, SCAN, SCANNER, datagrams, raise_queue

from linsang.client import Client

RUNS = 5
PATIENCE_SECONDS = 300


def eventually(attempt):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := attempt()):
        if time.monotonic() > deadline:
            raise SystemExit(f"Nothing happened for {PATIENCE_SECONDS} s.")
        time.sleep(0.02)
    return result


def timed(work, *arguments, **options):
    start = time.monotonic()
    work(*arguments, **options)
    return time.monotonic() - start


def tell(what, times):
    print(f"{what}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s")


def time_console(server, alerts):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=server.url)
        page.request.post("/api/v1/setup", data=ADMIN | {"secret": server.setup_secret})

        def load():
            page.goto(f"/alerts?q=sid:[{SCAN} TO {SCAN + 1}]")
            page.get_by_role("grid").get_by_text(SCANNER).wait_for()

        tell("The inbox, in a browser", [timed(load) for _ in range(RUNS)])
        expect(page.get_by_role("toolbar")).to_contain_text(f"{alerts:,} alerts")


def suppress_once(bed, client):
    """The seconds until the sensor has confirmed, and from then until the counter has risen."""
    start = time.monotonic()
    made = client.suppress(SCAN, source=SCANNER, reason="Our scanner", days=30)
    client.wait_for_suppression(made.id)
    confirmed = time.monotonic() - start
    bed.send(datagrams(SCANNER, 100) + datagrams(NEIGHBOUR, 1))
    counted = timed(eventually, lambda: client.suppression(made.id).hits == 100)
    client.lift_suppression(made.id)
    client.wait_for_suppression(made.id)
    return confirmed, counted


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rules", type=Path, nargs="?")
    parser.add_argument("--alerts", type=int, default=100_000, help="a multiple of 100")
    arguments = parser.parse_args()

    with ExitStack() as stack:
        bed = Bed(Path(stack.enter_context(tempfile.TemporaryDirectory())), eventually, stack)
        sensor = stack.enter_context(closing(Standalone(bed)))
        client = stack.enter_context(Client(sensor.server.url, sensor.server.token()))
        if arguments.rules:
            client.import_rules(arguments.rules)
        raise_queue(bed, sensor, arguments.alerts)

        tell("The inbox, by the API", [timed(client.alerts) for _ in range(RUNS)])
        time_console(sensor.server, arguments.alerts)
        preview = client.preview_suppression
        tell("The preview", [timed(preview, SCAN, source=SCANNER) for _ in range(RUNS)])
        before = preview(SCAN, source=SCANNER)
        print(f"It hides {before.hidden.alerts:,} alerts, and leaves {before.rest.alerts:,}.")

        confirmed, counted = zip(*(suppress_once(bed, client) for _ in range(RUNS)), strict=True)
        tell("From the request to the sensor's confirmation", confirmed)
        tell("From the scanner's packets to the counter", counted)
        others = before.rest_of_rule.alerts + RUNS
        eventually(lambda: preview(SCAN, source=SCANNER).rest_of_rule.alerts == others)
        if preview(SCAN, source=SCANNER).hidden.alerts != before.hidden.alerts:
            raise SystemExit("The scanner was not silent.")


if __name__ == "__main__":
    main()
