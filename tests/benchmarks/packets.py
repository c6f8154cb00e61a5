"""Measures how long one flow's capture takes to come out of a large packet store.

From the checkout: .venv/bin/python -m tests.benchmarks.packets [--copies N] CAPTURE
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from linsang.settings import Settings

FLOWS = 20


def fill(capture, copies, folder):
    """Returns the capture's flow ids. Each flow is in the store once for each copy."""
    command = [Settings.engine, "-r", capture, "-l", folder, "--disable-detection"]
    settings = ["linsang.packet-store.enabled=yes", "linsang.packet-store.limit=0"]
    for setting in [*settings, "outputs.0.eve-log.append=no"]:
        command += ["--set", setting]
    for _ in range(copies):
        subprocess.run(command, check=True, capture_output=True)
    records = map(json.loads, (folder / "eve.json").read_bytes().splitlines())
    return [record["flow_id"] for record in records if record["event_type"] == "flow"]


def forget(store):
    """Has the kernel drop the store from its cache."""
    os.sync()
    for path in store.iterdir():
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def extract(store, flow):
    command = [Settings.engine, "--packet-store", store, "--extract-flow", str(flow)]
    started = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path)
    parser.add_argument("--copies", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        flows, store = fill(arguments.capture, arguments.copies, Path(name)), Path(name, "packets")
        print(f"{sum(path.stat().st_size for path in store.iterdir()) / 1e9:.1f} GB stored")
        cold, warm = [], []
        for flow in random.Random(1).sample(flows, min(FLOWS, len(flows))):
            forget(store)
            cold.append(extract(store, flow))
            warm.append(extract(store, flow))
        for state, times in (("Uncached", cold), ("Cached", warm)):
            print(f"{state}: median {statistics.median(times):.3f} s, worst {max(times):.3f} s")


if __name__ == "__main__":
    main()
