"""Measures the seconds from the start of an upload until its events can be searched.

From the checkout: .venv/bin/python -m tests.benchmarks.upload CAPTURE RULES [--runs N]

RULES is a file or an archive. It is imported once, and that is timed apart.
"""

import argparse
import re
import statistics
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from tests.conftest import running_appliance

from linsang.client import Client


def measure(client, capture):
    """The seconds in all and in each stage, and the investigation."""
    began = {}
    start = time.monotonic()
    done = client.investigate(
        capture, progress=lambda stage, _: began.setdefault(stage, time.monotonic())
    )
    found = client.count(investigation=done.id)
    seconds = time.monotonic() - start
    if found != sum(done.counts.values()):
        raise SystemExit(f"A search finds {found} events, of {done.counts}.")
    return seconds, {stage: end - at for (stage, at), (_, end) in pairwise(began.items())}, done


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("capture", type=Path)
    parser.add_argument("rules", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as folder,
        running_appliance(Path(folder)) as appliance,
        Client(appliance.url, appliance.token()) as client,
    ):
        start = time.monotonic()
        added = client.import_rules(arguments.rules).added
        print(f"Imported {added:,} rules in {time.monotonic() - start:.1f} s")
        times = []
        for _ in range(arguments.runs):
            seconds, stages, done = measure(client, arguments.capture)
            client.delete_investigation(done.id)
            times.append(seconds)
            print(f"{seconds:.2f} s:", ", ".join(f"{name} {s:.2f}" for name, s in stages.items()))
        status = Path(f"/proc/{appliance.process.pid}/status").read_text()
        peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10
        print(
            f"Median {statistics.median(times):.2f} s for {done.size / 1e6:.0f} MB and "
            f"{sum(done.counts.values()):,} events. The server's peak memory: {peak} MiB."
        )


if __name__ == "__main__":
    main()
