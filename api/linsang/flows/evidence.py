"""A flow's packets, stream and files.

An investigation has them on the disk. A sensor has only the packets, so they are fetched and
analysed again, which leaves the same kind of folder for the length of one request.
"""

import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from threading import BoundedSemaphore, Event
from typing import IO

from linsang.data_folder import DataFolder
from linsang.flows.schemas import Flow, Stream
from linsang.flows.stream import Excerpt
from linsang.problems import ProblemError
from linsang.sensors.service import Sensors
from linsang_ingest import times
from linsang_ingest.engine import Analysis, Engine
from linsang_ingest.engine.packet_store import NotKeptError, PacketStore
from linsang_ingest.query import parse
from linsang_ingest.stores import Selection, Store

_MOST_AT_ONCE = 4
_WAIT_SECONDS = 20
_NO_PACKETS = (
    "This investigation has no packets of that flow. A log brings none; for a capture, "
    "analyse it again."
)


class Evidence:
    """The caller closes the files that it gets."""

    def __init__(self, folder: DataFolder, engine: Engine, sensors: Sensors, store: Store) -> None:
        self._folder = folder
        self._engine = engine
        self._sensors = sensors
        self._store = store
        self._room = BoundedSemaphore(_MOST_AT_ONCE)
        self.stop = Event()

    def packets(self, investigation: str | None, flow: Flow) -> IO[bytes]:
        if investigation is None:
            return self._fetch(flow)
        capture = tempfile.TemporaryFile(dir=self._folder.scratch)  # noqa: SIM115 - handed on
        try:
            with self._opened(investigation, flow) as (folder, _):
                self._packet_store(folder).copy(flow.flow_id, capture)
        except BaseException:
            capture.close()
            raise
        return capture

    def stream(self, investigation: str | None, flow: Flow, start: int, length: int) -> Stream:
        excerpt = Excerpt(flow, start, length)
        with self._opened(investigation, flow) as (folder, ids):
            for id in ids:
                if not excerpt.is_full:
                    self._packet_store(folder).transcribe(id, excerpt.hear)
        return excerpt.stream()

    def file(self, investigation: str | None, flow: Flow, sha256: str) -> IO[bytes]:
        carried = parse(f"flow_id:{flow.flow_id} fileinfo.sha256:{sha256}")
        if not self._store.span(Selection(investigation, carried)):
            raise ProblemError(HTTPStatus.NOT_FOUND, "That flow carried no file with that SHA-256.")
        with self._opened(investigation, flow) as (folder, _), suppress(FileNotFoundError):
            return (folder / "files" / sha256[:2] / sha256).open("rb")
        raise ProblemError(
            HTTPStatus.NOT_FOUND,
            "This investigation did not keep that file. A log brings none; for a capture, "
            "analyse it again."
            if investigation
            else "Some of that file's packets are no longer kept, so it cannot be rebuilt.",
        )

    @contextmanager
    def _opened(self, investigation: str | None, flow: Flow) -> Iterator[tuple[Path, list[int]]]:
        """A folder with `packets` and `files`, and the ids that the flow has there."""
        if not self._room.acquire(timeout=_WAIT_SECONDS):
            raise ProblemError(
                HTTPStatus.SERVICE_UNAVAILABLE, "Too many flows are being read. Try again later."
            )
        try:
            if investigation:
                yield self._folder.evidence(investigation), [flow.flow_id]
            else:
                with self._folder.workspace() as workspace:
                    yield workspace, self._replay(flow, workspace)
        except NotKeptError:
            raise ProblemError(HTTPStatus.NOT_FOUND, _NO_PACKETS) from None
        finally:
            self._room.release()

    def _packet_store(self, folder: Path) -> PacketStore:
        return PacketStore(self._engine, folder / "packets", self.stop)

    def _fetch(self, flow: Flow) -> IO[bytes]:
        if flow.sensor not in {sensor.name for sensor in self._sensors.reports()}:
            raise ProblemError(
                HTTPStatus.NOT_FOUND,
                "This flow's records come from no enrolled sensor, so its packets are not kept.",
            )
        start, end = (times.from_datetime(at) if at else None for at in (flow.start, flow.end))
        return self._sensors.packets(str(flow.sensor), flow.flow_id, start, end)

    def _replay(self, flow: Flow, workspace: Path) -> list[int]:
        analysis = Analysis(
            capture=workspace / "flow.pcap",
            rules=[Path(os.devnull)],
            home_net="any",
            sensor="replay",
            run=secrets.token_hex(8),
            output=workspace,
            evidence=workspace,
        )
        with self._fetch(flow) as packets, analysis.capture.open("wb") as copy:
            shutil.copyfileobj(packets, copy)
        self._engine.analyse(analysis, self.stop, lambda _: None)
        # The capture has the flow's tunnels too, and they are flows of their own.
        ends = {(flow.src_ip, flow.src_port), (flow.dest_ip, flow.dest_port)}
        with analysis.events.open("rb") as lines:
            found = sorted(
                (record["flow"]["start"], record["flow_id"])
                for record in map(json.loads, lines)
                if record["event_type"] == "flow"
                and (record["src_ip"], record.get("src_port")) in ends
            )
        return [id for _, id in found]
