"""Takes a flow's packets out of the packet store, whether or not the live engine is running."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from threading import Event, Timer
from typing import IO

from linsang_ingest.agent.folder import PACKETS
from linsang_ingest.agent.launch import Launch
from linsang_ingest.agent.messages import LARGEST_CAPTURE, PacketFailure, PacketRequest
from linsang_ingest.engine.packet_store import NOT_KEPT
from linsang_ingest.engine.process import Ending

_SECONDS = 25
_IN_MEMORY = 16 << 20
_NARROW = "Ask for a shorter time, with `from` and `to`."


@contextmanager
def extract(launch: Launch, request: PacketRequest) -> Iterator[IO[bytes] | PacketFailure]:
    with SpooledTemporaryFile(_IN_MEMORY, dir=str(launch.folder.root)) as capture:
        try:
            failure = _copy(launch, request, capture)
        except OSError as error:
            failure = PacketFailure(kept=True, reason=f"{error.strerror}.")
        capture.seek(0)
        yield failure or capture


def _copy(launch: Launch, request: PacketRequest, capture: IO[bytes]) -> PacketFailure | None:
    if not launch.capture.packet_store_size:
        return PacketFailure(kept=False, reason="It keeps none: its --packet-store-size is 0.")
    command = [str(launch.program), "--extract-flow", str(request.flow_id)]
    command += ["--packet-store", str(launch.folder.root / PACKETS)]
    for flag, time in (("--from", request.start), ("--to", request.end)):
        command += [] if time is None else [flag, str(time)]

    late = Event()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as engine:

        def give_up() -> None:
            late.set()
            engine.kill()

        timer = Timer(_SECONDS, give_up)
        timer.start()
        try:
            while engine.stdout and (data := engine.stdout.read(1 << 20)):
                if capture.tell() + len(data) > LARGEST_CAPTURE:
                    reason = f"They are over {LARGEST_CAPTURE >> 20} MiB. {_NARROW}"
                    return PacketFailure(kept=True, reason=reason)
                capture.write(data)
            status = engine.wait()
        finally:
            timer.cancel()
            engine.kill()
    if status == NOT_KEPT:
        return PacketFailure(
            kept=False, reason="It never saw them, or newer ones took their place."
        )
    if late.is_set():
        return PacketFailure(kept=True, reason=f"Finding them took over {_SECONDS} s. {_NARROW}")
    return PacketFailure(kept=True, reason=Ending(status, "").explain()) if status else None
