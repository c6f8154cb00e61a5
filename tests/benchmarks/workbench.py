"""Measures the seconds that the workbench's answers take with a large ruleset loaded.

From the checkout: .venv/bin/python -m tests.benchmarks.workbench RULES [--runs N]

RULES is a file or an archive. Each run tries another text, as someone who is typing does.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from tests.conftest import running_appliance

from linsang.client import Client
from linsang.sample import sample_capture
from linsang.sample.network import Network

SID = 1_000_001


def rule(run):
    content = "/images/logo.png"[run % 8 :]
    return (
        'alert http $HOME_NET any -> $EXTERNAL_NET any (msg:"A program as an image"; '
        f'flow:established,to_server; http.uri; content:"{content}"; sid:{SID}; rev:{run + 1};)'
    )


def clean_capture():
    network = Network(1_557_907_200, "10.0.0.53", {"shop.example": "192.0.2.10"})
    for second in range(500):
        network.fetch(second, "10.0.0.5", f"shop.example/page/{second}")
    return network.capture.to_pcap()


def measure(title, runs, work, expected):
    seconds = []
    for run in range(runs):
        start = time.monotonic()
        found = work(run)
        seconds.append(time.monotonic() - start)
        if found != expected:
            raise SystemExit(f"{title}: {found}, and not {expected}.")
    print(f"{title}: median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rules", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as folder,
        running_appliance(Path(folder)) as appliance,
        Client(appliance.url, appliance.token()) as client,
    ):
        feed = client.upload_feed(arguments.rules).feed
        print(f"Beside {next(client.rulesets()).totals.running:,} rules")

        def investigate(name, data):
            (Path(folder) / name).write_bytes(data)
            return client.investigate(Path(folder) / name).id

        sample = investigate("sample.pcap", sample_capture())
        clean = investigate("clean.pcap", clean_capture())
        client.add_rule_test(SID, "match", investigation=sample)
        client.add_rule_test(SID, "no_match", investigation=clean)
        theirs = client.rules("http.uri content", source=f"feed-{feed.id}", state="enabled")
        sids = [next(theirs).sid for _ in range(arguments.runs)]

        def hits(investigation):
            return lambda run: client.explain(rule(run), investigation=investigation).flows_matched

        def tests(run):
            return [result.passed for result in client.run_rule_tests(rule(run))]

        def stored(run):
            return client.explain(sid=sids[run], investigation=sample).sid in sids

        def edited(run):
            text = client.rule(sids[run]).text.replace("msg:", "ttl:>0; msg:")
            return client.explain(text, investigation=sample).sid in sids

        for title, work, expected in (
            ("One hit on the sample", hits(sample), 1),
            ("None on a clean capture", hits(clean), 0),
            ("Its two tests", tests, [True, True]),
            ("One of the feed's rules", stored, True),
            ("One of the feed's rules, edited", edited, True),
        ):
            measure(title, arguments.runs, work, expected)


if __name__ == "__main__":
    main()
