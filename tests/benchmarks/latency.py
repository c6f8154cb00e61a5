"""Measures how long after its packet an alert can be found through the API, on both stores.

From the checkout, as root: .venv/bin/python -m tests.benchmarks.latency [--alerts N]
"""

import argparse
import io
import random
import statistics
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from pathlib import Path

from tests.services.appliance import ScaledOut, Standalone
from tests.services.bed import Bed
from tests.services.pipeline import Pipeline
from tests.services.servers import Elasticsearch, Kafka
from tests.services.traffic import Traffic


def eventually(attempt):
    deadline = time.monotonic() + 120
    while not (result := attempt()):
        if time.monotonic() > deadline:
            raise SystemExit("The appliance has not answered for two minutes.")
        time.sleep(0.05)
    return result


def embedded(bed, stack):
    sensor = stack.enter_context(closing(Standalone(bed)))
    sensor.wait_for("running")
    return sensor


def elasticsearch(bed, stack):
    servers = [stack.enter_context(closing(kind())).start() for kind in (Kafka, Elasticsearch)]
    folder = bed.folder / "pipeline"
    folder.mkdir()
    pipeline = Pipeline(
        *(server.wait() for server in servers), "linsang", folder, eventually, stack
    )
    return stack.enter_context(closing(ScaledOut(bed, pipeline))).start()


@contextmanager
def running(appliance):
    # Its parts print their logs when they are closed.
    with (
        tempfile.TemporaryDirectory() as name,
        redirect_stdout(io.StringIO()),
        ExitStack() as stack,
    ):
        bed = Bed(Path(name), eventually, stack)
        yield bed, appliance(bed, stack)


def delays(bed, sensor, alerts):
    traffic = Traffic(bed, sensor)

    def found():
        page = sensor.api.get("/events", params={"q": "sid:1", "limit": 1})
        return page.raise_for_status().json()["total"] == traffic.pings

    for _ in range(alerts):
        # So that packets fall anywhere between two flushes.
        time.sleep(random.random())
        sent = time.monotonic()
        traffic.ping(1)
        eventually(found)
        yield time.monotonic() - sent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--alerts", type=int, default=15)
    alerts = parser.parse_args().alerts
    for appliance in (embedded, elasticsearch):
        with running(appliance) as (bed, sensor):
            first, *others = delays(bed, sensor, 1 + alerts)
        print(
            f"{appliance.__name__}: median {statistics.median(others):.2f} s, worst "
            f"{max(others):.2f} s, of {alerts}; the first after a cold start took {first:.2f} s"
        )


if __name__ == "__main__":
    main()
