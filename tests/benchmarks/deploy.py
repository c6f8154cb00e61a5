"""Measures how long after a rule is changed it raises an alert that can be found.

From the checkout, as root: .venv/bin/python -m tests.benchmarks.deploy RULES [--runs N]

RULES is a file or an archive, which the sensor runs beside the rule that changes.
"""

import argparse
import statistics
import time
from pathlib import Path

from tests.services.traffic import Traffic

from linsang.client import Client

from .latency import embedded, eventually, running

# Each change gives the rule a new fast pattern, so that its literals are compiled again.
KINDS = {
    "A rule on packets": 'alert udp any any -> any any (content:"new {rev}"; sid:2; rev:{rev};)',
    "A rule on HTTP bodies": (
        'alert http any any -> any any (flow:to_client; file.data; content:"changed {rev}"; '
        "sid:3; rev:{rev};)"
    ),
}


def seconds_until_live(client, text):
    """Of the request, and in all."""
    start = time.monotonic()
    ruleset = client.add_rules(text).ruleset
    answered = time.monotonic()
    eventually(lambda: client.count(f"sid:1 linsang.ruleset:{ruleset}"))
    return answered - start, time.monotonic() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rules", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with (
        running(embedded) as (bed, sensor),
        Client(sensor.server.url, sensor.server.token()) as client,
    ):
        added = client.import_rules(arguments.rules).added
        with Traffic(bed, sensor).running():
            times = {
                kind: [
                    seconds_until_live(client, rule.format(rev=rev))
                    for rev in range(1, arguments.runs + 1)
                ]
                for kind, rule in KINDS.items()
            }
    for kind, runs in times.items():
        request, live = map(statistics.median, zip(*runs, strict=True))
        worst = max(run[1] for run in runs)
        print(
            f"{kind}, beside {added:,}: the request takes {request:.1f} s, and it is live after "
            f"{live:.1f} s (worst {worst:.1f} s, of {len(runs)})"
        )


if __name__ == "__main__":
    main()
