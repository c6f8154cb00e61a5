"""Measures the server's side of rule management: deploys, and searches of the rules.

From the checkout: .venv/bin/python -m tests.benchmarks.rules ARCHIVE [--runs N]

ARCHIVE is a feed such as ET Open, which is served from loopback. A deploy's time is that of its
request: tuning, the engine's check with any compiling, and storing the ruleset.
"""

import argparse
import random
import re
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.conftest import running_appliance
from tests.publisher import publishing, rule

from linsang.client import Client

TUNING = {
    "disable.conf": "group:emerging-games\ngroup:emerging-chat\nre:ET POLICY.*(dropbox|skype)\n"
    "re:heartbleed\nre:MS(0[7-9]|10)-\\d+\nmetadata: deployment Decommissioned\n",
    "enable.conf": "re:CVE-2021-44228\n",
    "drop.conf": "re:classtype:trojan-activity\nmetadata: signature_severity Critical\n",
    "modify.conf": 're:ET.SCAN "seconds \\d+" "seconds 3600"\n',
}
SEARCHES = {
    "the first page": ("/rules", {}),
    "two words": ("/rules", {"q": "cobalt strike"}),
    "metadata and state": ("/rules", {"metadata": "signature_severity Major", "state": "enabled"}),
    "by cost": ("/rules", {"sort": "cost"}),
    "the filters' counts": ("/rules/facets", {}),
}


def timed(name, *steps):
    times = []
    for step in steps:
        start = time.monotonic()
        result = step()
        times.append(time.monotonic() - start)
    spread = f" (median of {len(times)}; at most {max(times):.2f} s)" if len(times) > 1 else ""
    print(f"{name}: {statistics.median(times):.2f} s{spread}", flush=True)
    return result


def measure(appliance, client, url, runs):
    added = timed("Adding the feed, with a cold compile", lambda: client.add_feed("Feed", url))
    print(added.ruleset.totals)
    timed("An update with no change", lambda: client.update_feed(added.feed.id))
    for name, (path, params) in SEARCHES.items():
        timed(f"Search, {name}", *[partial(client.request, "GET", path, params=params)] * runs)

    revisions = [rule(1, f"Revision {n}").replace("mark", f"mark {n}") for n in range(runs)]
    timed("Changing a local rule", *(partial(client.add_rules, text) for text in revisions))
    sids = random.Random(1).sample([r.sid for r in client.rules(state="enabled")], 2 * runs)
    timed("Disabling a rule", *(partial(client.disable_rules, sid) for sid in sids[:runs]))
    limit = partial(client.set_threshold, count=1, seconds=60)
    timed("Setting a threshold", *(partial(limit, sid) for sid in sids[runs:]))
    tuning = partial(client.request, "PATCH", "/tuning/files", json={"files": TUNING})
    timed("Importing tuning files, with their compile", tuning)
    timed("Changing a local rule after that", *(partial(client.add_rules, t) for t in revisions))
    timed("Rolling all that back", lambda: client.roll_back(added.ruleset.number))
    status = Path(f"/proc/{appliance.process.pid}/status").read_text()
    now, peak = (int(re.search(rf"{key}:\s*(\d+)", status)[1]) >> 10 for key in ("VmRSS", "VmHWM"))
    print(f"The server's memory: {now} MiB, and at most {peak} MiB")
    appliance.stop()
    appliance.start()
    timed("Changing a local rule first thing after a start", lambda: client.add_rules(revisions[0]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("archive", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        publishing() as publisher,
        running_appliance(Path(folder)) as appliance,
        Client(appliance.url, appliance.token()) as client,
    ):
        publisher.files["/feed"] = arguments.archive.read_bytes()
        measure(appliance, client, f"{publisher.url}/feed", arguments.runs)


if __name__ == "__main__":
    main()
