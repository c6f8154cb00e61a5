"""Events for the benchmarks: the records of an EVE file, repeated as a live sensor's."""

import json
import time
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path

from tests.services.pipeline import sample_eve


def add_arguments(parser, events):
    parser.add_argument("eve", type=Path, nargs="?", help="by default, that of the sample capture")
    parser.add_argument("--events", type=int, default=events)


def live_records(arguments, folder, rate=50_000):
    """Each has its own time and identity, and each round its own flows and client ports."""
    lines = arguments.eve.read_bytes().splitlines() if arguments.eve else sample_eve(folder)
    records = [record for record in map(json.loads, lines) if record["event_type"] != "stats"]
    start = time.time() - arguments.events / rate
    for number, record in enumerate(islice(cycle(records), arguments.events)):
        round = number // len(records)
        moment = datetime.fromtimestamp(start + number / rate, UTC)
        yield record | {
            "timestamp": f"{moment:%Y-%m-%dT%H:%M:%S.%f%z}",
            "flow_id": (record.get("flow_id", 0) + round * 0x9E3779B97F4A7) % 2**51,
            "src_port": (record.get("src_port", 0) + round) % 2**16,
            "host": "benchmark",
            "linsang": {"id": f"benchmark-65f0c1-0-{number}"},
        }


def line_of(record):
    return json.dumps(record, separators=(",", ":")).encode()
