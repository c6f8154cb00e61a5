"""The packets that a rule is tried on: an investigation's, one flow's, or a test's own copy."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from linsang.data_folder import DataFolder
from linsang.flows.evidence import Evidence
from linsang.flows.schemas import Flow
from linsang.flows.summary import summarise
from linsang.investigations.schemas import Investigation, InvestigationState
from linsang.investigations.service import Investigations
from linsang.problems import ProblemError
from linsang.workbench.subjects import Subjects
from linsang_ingest.engine.replaying import Captures, Recording, StoredPackets
from linsang_ingest.engine.ruleset import Ruleset
from linsang_ingest.stores import Store


@dataclass(frozen=True)
class Specimen:
    recording: Recording
    variables: Ruleset | None = None
    """A sensor's ruleset, whose variables hold for its packets."""
    home_net: str | None = None
    flow: Flow | None = None
    live: bool = False

    def fitted(self, ruleset: Ruleset) -> Ruleset:
        """The ruleset with the variables under which these packets were seen."""
        return fitted(ruleset, self.variables, self.home_net)


def fitted(ruleset: Ruleset, variables: Ruleset | None, home_net: str | None) -> Ruleset:
    model = variables or ruleset
    addresses = model.address_groups | ({"HOME_NET": home_net} if home_net else {})
    return ruleset.model_copy(
        update={"address_groups": addresses, "port_groups": model.port_groups}
    )


@dataclass(frozen=True)
class Specimens:
    folder: DataFolder
    investigations: Investigations
    evidence: Evidence
    subjects: Subjects
    store: Store

    def investigation(self, id: str) -> tuple[Investigation, Specimen]:
        found = self.investigations.get(id)
        packets = self.folder.evidence(found.id) / "packets"
        if found.packets and (packets / "FORMAT").exists():
            return found, Specimen(StoredPackets(packets), home_net=found.home_net)
        if found.state not in (InvestigationState.DONE, InvestigationState.FAILED):
            raise ProblemError(
                HTTPStatus.CONFLICT, f"{found.name} is still being analysed. Wait for that."
            )
        raise ProblemError(
            HTTPStatus.CONFLICT,
            f"{found.name} has no packets to try a rule on. A log brings none; for a capture, "
            "analyse it again.",
        )

    @contextmanager
    def opened(self, investigation: str | None, flow_id: int | None) -> Iterator[Specimen]:
        """All of an investigation's packets, even if it is one flow that is wanted."""
        if investigation:
            _, whole = self.investigation(investigation)
            flow = None if flow_id is None else summarise(self.store, investigation, flow_id)
            yield Specimen(whole.recording, home_net=whole.home_net, flow=flow)
            return
        flow = self.live_flow(flow_id)
        with self.folder.workspace() as workspace:
            capture = self.extract(None, flow, workspace)
            variables = self.subjects.newest(flow.sensor)
            yield Specimen(Captures(capture), variables, flow=flow, live=True)

    def live_flow(self, flow_id: int | None) -> Flow:
        if flow_id is None:
            raise ProblemError(
                HTTPStatus.UNPROCESSABLE_ENTITY,
                "Name an `investigation`, or the `flow_id` of a live flow.",
            )
        return summarise(self.store, None, flow_id)

    def extract(self, investigation: str | None, flow: Flow, folder: Path) -> Path:
        path = folder / "flow.pcap"
        with self.evidence.packets(investigation, flow) as packets, path.open("wb") as copy:
            packets.seek(0)
            shutil.copyfileobj(packets, copy)
        return path
